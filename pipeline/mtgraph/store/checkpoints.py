"""What a task has saved in its checkpoint folder."""

import contextlib
from datetime import datetime
from pathlib import Path

from mtgraph.store import trash


def saved_files(folder: Path) -> dict[Path, int]:
    """Return the whole files of a checkpoint, each with the nanosecond at which it was saved."""
    found = {}
    for path in trash.listed(folder):
        with contextlib.suppress(FileNotFoundError):
            if path.suffix != ".draft" and path.is_file():
                found[path] = path.stat().st_mtime_ns
    return found


def described(folder: Path) -> str:
    here, saved = Path.cwd(), max(saved_files(folder).values(), default=None)
    when = f" of {datetime.fromtimestamp(saved / 1e9):%Y-%m-%d %H:%M:%S}" if saved else ""
    shown = folder.relative_to(here) if folder.is_relative_to(here) else folder
    return f"its checkpoint{when} in {shown}"
