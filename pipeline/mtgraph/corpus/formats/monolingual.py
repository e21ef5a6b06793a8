"""Text in the source language alone, a segment on each line. Its targets are empty."""

from collections.abc import Iterator

from mtgraph.corpus import places
from mtgraph.corpus.formats.base import Source
from mtgraph.corpus.segments import Pair
from mtgraph.corpus.text import read_lines
from mtgraph.errors import DataError


def read(source: Source) -> Iterator[Pair]:
    for number, line in enumerate(read_lines(source.path, source.reading.encoding), 1):
        if number == 1 and "\t" in line.strip():
            raise DataError(
                f"{source.path}:1: a tab, as in a table; if it is one, set `format: tsv`"
            )
        if line.strip():
            yield places.at(number, (line, ""))
