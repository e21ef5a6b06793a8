"""Text in the source language alone, a segment on each line. Its targets are empty."""

import itertools
from collections.abc import Iterator

from mtgraph.corpus import places
from mtgraph.corpus.formats.base import Source
from mtgraph.corpus.segments import Pair
from mtgraph.corpus.text import read_lines
from mtgraph.errors import DataError

_SAMPLE_LINES = 20


def read(source: Source) -> Iterator[Pair]:
    numbered = enumerate(read_lines(source.path, source.reading.encoding), 1)
    lines = ((number, line) for number, line in numbered if line.strip())
    sample = list(itertools.islice(lines, _SAMPLE_LINES))
    with_tabs = [number for number, line in sample if "\t" in line.strip()]
    if 2 * len(with_tabs) > len(sample):
        raise DataError(
            f"{source.path}:{with_tabs[0]}: a tab, as in a table; if it is one, set `format: tsv`"
        )
    for number, line in itertools.chain(sample, lines):
        yield places.at(number, (line, ""))
