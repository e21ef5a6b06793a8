"""Runs pip apart from the caller's settings, and explains its failures."""

import ast
import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from mtgraph.errors import DataError, MtgraphError, TransientError

_PIP = [sys.executable, "-P", "-m", "pip", "--no-input", "--disable-pip-version-check"]
_SIGNS_OF_NO_NETWORK = ("Retrying", "Connection", "imed out")

# These settings say where packages come from and how to reach them. Any other, such as
# `constraint`, `no-binary` or `target`, is meant for the caller's own environment.
_KEPT_SETTINGS = {
    *("index-url", "pypi-url", "extra-index-url", "no-index", "find-links"),
    *("cert", "client-cert", "trusted-host", "keyring-provider"),
    *("proxy", "timeout", "default-timeout", "retries", "cache-dir", "no-cache-dir"),
}
# Later sections outrank earlier ones. `pip config list` shows the PIP_* variables as `:env:`.
_SECTIONS = ("global", "install", "download", "wheel", ":env:")


def isolated_environment() -> dict[str, str]:
    """Returns this process's variables, changed so that pip keeps only its index and certificates.

    The settings are taken from both the `PIP_*` variables and the `pip.conf` files. Unlike pip's
    `--isolated`, variables also reach the pip that a recipe or a build back end starts.
    """
    others = {name: value for name, value in os.environ.items() if not name.startswith("PIP_")}
    configured = _configured_settings()
    kept = {
        "PIP_" + name.upper().replace("-", "_"): value
        for section in _SECTIONS
        for name in sorted(_KEPT_SETTINGS)
        if (value := configured.get(f"{section}.{name}"))
    }
    return others | kept | {"PIP_CONFIG_FILE": os.devnull}  # with which pip reads no file at all


def _configured_settings() -> dict[str, str]:
    """Returns pip's settings as `SECTION.NAME`. Only pip knows all the files that it reads."""
    # `quiet` would hide the list, and each of the others would confine it to one file.
    env = os.environ | dict.fromkeys(["PIP_QUIET", "PIP_USER", "PIP_GLOBAL", "PIP_SITE"], "0")
    pip = subprocess.run([*_PIP, "config", "list"], env=env, capture_output=True, text=True)
    # A list without those variables is not whole, and must not be taken for "the default index".
    if pip.returncode or ":env:.quiet=" not in pip.stdout:
        raise MtgraphError(f"pip cannot read its settings: {(pip.stderr or pip.stdout).strip()}")
    lines = (line.partition("=") for line in pip.stdout.splitlines())
    return {key: ast.literal_eval(value) for key, _, value in lines if key.startswith(_SECTIONS)}


def run(arguments: list[str | Path], what: str, env: Mapping[str, str] | None = None) -> None:
    """Runs a pip command. `env`, if it is given, should extend `isolated_environment()`."""
    env = env or isolated_environment()
    pip = subprocess.run([*_PIP, *arguments], env=env, capture_output=True, text=True)
    if not pip.returncode:
        return
    print(pip.stdout, pip.stderr, file=sys.stderr)
    if pip.returncode < 0 or any(sign in pip.stderr for sign in _SIGNS_OF_NO_NETWORK):
        raise TransientError(f"pip could not get {what}; is the package index reachable?")
    if "No matching distribution" in pip.stderr:
        raise DataError(f"the package index has no wheel for {what}")
    raise MtgraphError(f"pip failed on {what}; its output is above")
