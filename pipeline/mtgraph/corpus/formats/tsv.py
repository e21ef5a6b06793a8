"""One pair per line: source, tab, target."""

from collections.abc import Iterator
from pathlib import Path

from mtgraph.corpus.segments import Pair
from mtgraph.corpus.text import read_lines
from mtgraph.errors import DataError


def read(path: Path) -> Iterator[Pair]:
    for number, line in enumerate(read_lines(path), 1):
        if not line.strip():
            continue
        fields = line.split("\t")
        if len(fields) == 1:
            raise DataError(
                f"{path}:{number}: no tab between source and target; "
                "for two aligned files, write [LANG] where their names differ"
            )
        if any(fields[2:]):
            raise DataError(
                f"{path}:{number}: {len(fields)} columns where source and target were expected; "
                "a tab inside a segment, or another column, makes the pair ambiguous"
            )
        yield fields[0], fields[1]
