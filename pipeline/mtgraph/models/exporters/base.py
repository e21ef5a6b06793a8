"""An exporter is a module whose function `export` writes a model for another program."""

import shutil
from pathlib import Path
from typing import Protocol

from mtgraph.errors import UsageError


class Exporter(Protocol):
    def export(self, model: Path, form: str, folder: Path, int8: bool) -> None:
        """Write the model into `folder`, which exists and is empty."""


def export_whole(exporter: Exporter, model: Path, form: str, folder: Path, int8: bool) -> None:
    """Export without overwriting anything, and leave nothing behind on failure."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} exists already; name a new or an empty folder")
    was_there = folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        exporter.export(model, form, folder, int8)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)  # so that the first error is the one shown
        if was_there:
            folder.mkdir(exist_ok=True)
        raise
