"""Checks that this machine can build a toolchain, before anything long starts."""

import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable

from mtgraph.config.toolchains import Toolchain, known
from mtgraph.errors import UsageError


def check(names: Iterable[str]) -> None:
    """Raises one error for all these toolchains, with the command or alternative that helps."""
    toolchains = {name: known()[name] for name in names}
    python, platform = sysconfig.get_python_version(), sysconfig.get_platform()
    for name, toolchain in reversed(toolchains.items()):
        if platform not in toolchain.platforms:
            offered = ", ".join(toolchain.platforms)
            problem = f"exists for {offered}, and this is {platform}"
            raise UsageError(f"the toolchain {name} {problem}; {toolchain.alternative}")
        if python not in toolchain.python:
            offered = " or ".join(toolchain.python)
            problem = f"needs Python {offered}, and {sys.executable} is {python}"
            advice = f"install mtgraph under one of those, or {toolchain.alternative}"
            raise UsageError(f"the toolchain {name} {problem}; {advice}")

    lacking = {name: found for name, t in toolchains.items() if (found := _lacking(t))}
    if lacking:
        things = {thing: package for found in lacking.values() for thing, package in found.items()}
        packages = " ".join(sorted(set(things.values())))
        raise UsageError(
            f"building {' and '.join(lacking)} needs {', '.join(things)}. On Debian or Ubuntu: "
            f"`sudo apt-get install {packages}`. Or {toolchains[list(lacking)[-1]].alternative}"
        )


def _lacking(toolchain: Toolchain) -> dict[str, str]:
    programs = {name: deb for name, deb in toolchain.programs.items() if not shutil.which(name)}
    headers = {name: deb for name, deb in toolchain.headers.items() if not _has_header(name)}
    return programs | headers


def _has_header(name: str) -> bool:
    if not shutil.which("c++"):
        return False
    command = ["c++", f"-I{sysconfig.get_path('include')}", "-E", "-x", "c++", "-"]
    probe = f"#if !__has_include(<{name}>)\n#error\n#endif\n"
    return subprocess.run(command, input=probe, text=True, capture_output=True).returncode == 0
