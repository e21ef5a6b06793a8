"""One JSON object per line. A file that is one array is taken too, but is held in memory."""

import itertools
import json
from collections.abc import Iterator
from typing import Any

from mtgraph.corpus.formats import records
from mtgraph.corpus.formats.bad_rows import BadRows
from mtgraph.corpus.formats.base import Source
from mtgraph.corpus.segments import Pair
from mtgraph.corpus.text import read_lines
from mtgraph.errors import DataError


def read(source: Source) -> Iterator[Pair]:
    columns, where = source.reading.columns, str(source.path)
    rows, stats = values(source), source.stats
    return records.pairs(rows, source.languages, columns, where, stats, source.text_language)


def values(source: Source) -> Iterator[tuple[int, Any]]:
    """Yields each JSON value with its line number."""
    numbered = enumerate(read_lines(source.path, source.reading.encoding), 1)
    lines = itertools.dropwhile(lambda row: not row[1].strip(), numbered)
    bad_rows, count, is_last_bad = BadRows(source.stats), 0, False
    for number, line in lines:
        if not line.strip():
            continue
        count += 1
        is_array = count == 1 and line.lstrip().startswith("[")
        text = "\n".join([line, *(rest for _, rest in lines)]) if is_array else line
        try:
            value, is_last_bad = json.loads(text, strict=False), False
        except json.JSONDecodeError as error:
            where = f"{source.path}:{number + error.lineno - 1}"
            problem, is_last_bad = f"not JSON with one object per line: {error.msg}", True
            bad_rows.skip("not-json", where, problem, count)
            continue
        except (RecursionError, ValueError):
            raise DataError(
                f"{source.path}:{number}: nested too deeply, or a huge number"
            ) from None
        yield from enumerate(value, 1) if is_array else [(number, value)]
    bad_rows.require_few(count)
    if is_last_bad:
        raise DataError(f"{where}: {problem}; the file may have been cut off")
