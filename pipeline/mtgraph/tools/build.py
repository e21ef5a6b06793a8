"""Builds a toolchain: a folder that can be moved, with `wheels/`, `bin/` and `lib/` as needed."""

import json
import subprocess
import sys
from pathlib import Path

from mtgraph import digest
from mtgraph.config.settings.toolchain import Settings
from mtgraph.errors import MtgraphError
from mtgraph.events import Events
from mtgraph.tools import pip
from mtgraph.tools.environment import FORMAT


def build(
    settings: Settings, inputs: Path, output: Path, *, scratch: Path, threads: int, events: Events
) -> None:
    """`inputs` may hold `recipe.sh`, `source/`, and other toolchains in `needed/`."""
    output.mkdir()
    requirements = scratch / "requirements.txt"
    requirements.write_text("".join(f"{line}\n" for line in settings.requirements))
    env = {
        **pip.isolated_environment(),
        **settings.environment,
        "CMAKE_BUILD_PARALLEL_LEVEL": str(threads),
        "CMAKE_POLICY_VERSION_MINIMUM": "3.5",  # CMake 4 refuses older projects without it
    }
    if settings.requirements:
        events.progress("fetching and building wheels", 0)
        # pip's cache would not tell a wheel that was built with other settings.
        options = ["--no-cache-dir"] if settings.environment else []
        options += [] if settings.resolve else ["--no-deps"]
        what = f"the requirements of {settings.name}"
        pip.run(["wheel", *options, "-r", requirements, "-w", output / "wheels"], what, env)

    if (recipe := inputs / "recipe.sh").exists():
        events.progress("following the recipe", 0)
        env |= {
            "OUT": str(output),
            "SOURCE": str(inputs / "source"),
            "NEEDED": str(inputs / "needed"),
            "REQUIREMENTS": str(requirements),
            "PYTHON": sys.executable,
            "JOBS": str(threads),
        }
        if subprocess.run(["sh", "-eux", recipe], cwd=scratch, env=env).returncode:
            raise MtgraphError(f"the recipe of {settings.name} failed; its output is above")

    description = {
        "format": FORMAT,
        "requirements": settings.requirements,
        "wheels": {path.name: digest.of_file(path) for path in sorted(output.glob("wheels/*"))},
    }
    (output / "toolchain.json").write_text(json.dumps(description, indent=2) + "\n")
