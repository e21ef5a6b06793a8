"""Two text files, line for line."""

import itertools
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from mtgraph.corpus.formats.base import Source
from mtgraph.corpus.segments import Pair
from mtgraph.corpus.text import read_lines
from mtgraph.errors import DataError


def read(source: Source) -> Iterator[Pair]:
    return read_files(source.files["src"], source.files["trg"], source.reading.encoding)


def read_files(src: Path, trg: Path, encoding: str | None = None) -> Iterator[Pair]:
    rows = itertools.zip_longest(read_lines(src, encoding), read_lines(trg, encoding))
    for paired, (source, target) in enumerate(rows):
        if source is None or target is None:
            surplus = itertools.chain([(source, target)], rows)
            is_blank = Counter(not (left or right or "").strip() for left, right in surplus)
            if not is_blank[False]:  # Editors leave blank lines at the end of a file.
                return
            longer = paired + is_blank.total()
            src_lines, trg_lines = (paired, longer) if source is None else (longer, paired)
            raise DataError(
                f"{src} has {src_lines} lines but {trg} has {trg_lines}; "
                "aligned files need one line for each line of the other"
            )
        yield source, target
