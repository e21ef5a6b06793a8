"""Marian's command line."""

import sys
from collections.abc import Callable, Mapping
from pathlib import Path

import yaml

from mtgraph.tools.tool import Tool


def run(
    tool: Tool,
    command: str,
    options: Mapping[str, object],
    *,
    arguments: Mapping[str, str],
    scratch: Path,
    on_line: Callable[[str], None] | None = None,
) -> None:
    """Runs Marian. The user's `arguments` go on the command line, and so outrank our `options`."""
    path = scratch / f"{command}.yml"
    path.write_text(yaml.safe_dump(dict(options), allow_unicode=True), encoding="utf-8")
    words = [
        word
        for name, value in arguments.items()
        for word in (f"--{name}", *(value.split() or [""]))
    ]
    tool.run("marian", on_line or echo, arguments=[command, "--config", path, *words])


def echo(line: str) -> None:
    if "[config]" not in line:  # hundreds of defaults
        print(line, file=sys.stderr)


def hardware(threads: int, gpus: int) -> dict[str, object]:
    """Returns Marian's options for these devices. It stops if it is given a GPU that is absent."""
    return {"devices": list(range(gpus))} if gpus else {"cpu-threads": threads}
