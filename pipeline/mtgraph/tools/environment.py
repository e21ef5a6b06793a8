"""Makes the Python environment of built toolchains, once for each machine and with no network."""

import json
import os
import shutil
import sys
import venv
from pathlib import Path

import platformdirs

from mtgraph import digest, versioned
from mtgraph.locks import wait_for_lock
from mtgraph.tools import pip

FORMAT = 1  # of toolchain.json
# A folder of environments that an image brings along, each with its requirements.txt.
_PREINSTALLED = "MTGRAPH_PREINSTALLED_TOOLCHAINS"


def python_of(toolchains: list[Path]) -> Path:
    described = [json.loads((folder / "toolchain.json").read_bytes()) for folder in toolchains]
    for folder, description in zip(toolchains, described, strict=True):
        versioned.check(description["format"], FORMAT, folder / "toolchain.json")
    if ready := _preinstalled(sorted(line for d in described for line in d["requirements"])):
        return ready

    key = digest.of_value([[d["wheels"] for d in described], os.path.realpath(sys.executable)])[:32]
    folder = platformdirs.user_cache_path("mtgraph") / "environments" / key
    complete, python = folder / "complete", folder / "bin" / "python"
    if not complete.exists():
        with wait_for_lock(folder.with_suffix(".lock")):
            if not complete.exists():
                _install(folder, [wheel for t in toolchains for wheel in t.glob("wheels/*")])
                complete.touch()
    return python


def _install(folder: Path, wheels: list[Path]) -> None:
    shutil.rmtree(folder, ignore_errors=True)  # what a killed task left
    venv.create(folder, symlinks=True)
    if wheels:
        # pip would skip a package that it finds on the caller's PYTHONPATH, which the tool lacks.
        options = ["--no-index", "--no-deps", "--no-compile", "--ignore-installed"]
        pip.run(["--python", folder / "bin/python", "install", *options, *wheels], "a toolchain")


def _preinstalled(requirements: list[str]) -> Path | None:
    folder = os.environ.get(_PREINSTALLED)
    for pins in Path(folder).glob("*/requirements.txt") if folder else []:
        lines = (line.partition("#")[0].strip() for line in pins.read_text().splitlines())
        if sorted(filter(None, lines)) == requirements:
            return pins.parent / "bin" / "python"
    return None
