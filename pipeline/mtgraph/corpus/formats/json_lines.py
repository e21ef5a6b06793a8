"""One JSON object per line. A file that is one array is taken too, but is held in memory."""

import itertools
import json
from collections.abc import Iterator
from typing import Any

from mtgraph.corpus.formats import records
from mtgraph.corpus.formats.base import Source
from mtgraph.corpus.segments import Pair
from mtgraph.corpus.text import read_lines
from mtgraph.errors import DataError


def read(source: Source) -> Iterator[Pair]:
    columns, where = source.reading.columns, str(source.path)
    return records.pairs(values(source), source.languages, columns, where, source.stats)


def values(source: Source) -> Iterator[tuple[int, Any]]:
    """Yields each JSON value with its line number."""
    numbered = enumerate(read_lines(source.path, source.reading.encoding), 1)
    lines = itertools.dropwhile(lambda row: not row[1].strip(), numbered)
    for index, (number, line) in enumerate(lines):
        try:
            if index == 0 and line.lstrip().startswith("["):
                whole = "\n".join([line, *(rest for _, rest in lines)])
                yield from enumerate(json.loads(whole, strict=False), 1)
            elif line.strip():
                yield number, json.loads(line, strict=False)
        except json.JSONDecodeError as error:
            where = f"{source.path}:{number + error.lineno - 1}"
            raise DataError(f"{where}: not JSON with one object per line: {error.msg}") from None
        except (RecursionError, ValueError):
            raise DataError(
                f"{source.path}:{number}: nested too deeply, or a huge number"
            ) from None
