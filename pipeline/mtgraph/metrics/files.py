"""Reads test sets and translations: a step's, or those of a system that was made elsewhere."""

import itertools
from pathlib import Path

from mtgraph.corpus import glossaries
from mtgraph.corpus.segments import read_segments
from mtgraph.corpus.text import read_lines
from mtgraph.errors import DataError, UsageError
from mtgraph.metrics.measures.base import TestSet
from mtgraph.text.normalize import normalize_lines


def read_parallel(paths: list[Path]) -> list[list[str]]:
    """Returns the lines of each file. All files must have the same number of lines."""
    texts = [list(read_lines(path)) for path in paths]
    for path, lines in zip(paths, texts, strict=True):
        if len(lines) != len(texts[0]):
            raise UsageError(f"{paths[0]} has {len(texts[0])} lines but {path} has {len(lines)}")
    if not texts[0]:
        raise UsageError(f"{paths[0]} is empty")
    return texts


def read_test_set(inputs: Path, src: str | None, trg: str, limit: int | None) -> TestSet:
    sources = list(read_segments(inputs / "source.zst"))
    references = [list(read_segments(inputs / "reference.zst"))]
    for path in map(Path.resolve, sorted(inputs.glob("references/*"))):
        references.append(normalize_lines(list(itertools.islice(read_lines(path), limit))))
        if len(references[-1]) != len(sources):
            raise DataError(
                f"{path} has {len(references[-1])} lines but its test set {len(sources)}"
            )
    return TestSet(
        trg, references, sources, src, glossaries.read(inputs, src, trg) if src else None
    )
