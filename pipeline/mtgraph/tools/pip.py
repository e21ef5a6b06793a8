"""Runs pip, and tells an index that cannot be reached from one that lacks something."""

import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from mtgraph.errors import DataError, MtgraphError, TransientError

_SIGNS_OF_NO_NETWORK = ("Retrying", "Connection", "imed out")


def run(arguments: list[str | Path], what: str, env: Mapping[str, str] | None = None) -> None:
    command = [sys.executable, "-P", "-m", "pip", "--no-input", "--disable-pip-version-check"]
    pip = subprocess.run([*command, *arguments], env=env, capture_output=True, text=True)
    if not pip.returncode:
        return
    print(pip.stdout, pip.stderr, file=sys.stderr)
    if pip.returncode < 0 or any(sign in pip.stderr for sign in _SIGNS_OF_NO_NETWORK):
        raise TransientError(f"pip could not get {what}; is the package index reachable?")
    if "No matching distribution" in pip.stderr:
        raise DataError(f"the package index has no wheel for {what}")
    raise MtgraphError(f"pip failed on {what}; its output is above")
