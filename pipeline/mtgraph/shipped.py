"""Finds the folders that ship with mtgraph, in a checkout or in an installed wheel."""

from pathlib import Path


def shipped(folder: str) -> Path:
    package = Path(__file__).resolve().parent
    installed = package / "_data"
    return (installed if installed.is_dir() else package.parent.parent) / folder
