"""Reads the files of a system that was not necessarily made here."""

from pathlib import Path

from mtgraph.corpus.text import read_lines
from mtgraph.errors import UsageError


def read_parallel(paths: list[Path]) -> list[list[str]]:
    """The lines of each file. They must be as many in all of them."""
    texts = [list(read_lines(path)) for path in paths]
    for path, lines in zip(paths, texts, strict=True):
        if len(lines) != len(texts[0]):
            raise UsageError(f"{paths[0]} has {len(texts[0])} lines but {path} has {len(lines)}")
    if not texts[0]:
        raise UsageError(f"{paths[0]} is empty")
    return texts
