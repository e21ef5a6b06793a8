"""Preferences as JSON Lines. Each becomes two pairs: the chosen translation's, then the other's."""

from collections.abc import Iterator

from mtgraph.corpus.formats import json_lines
from mtgraph.corpus.formats.base import Source
from mtgraph.corpus.segments import Pair
from mtgraph.errors import DataError

_TEXTS = ("input_text", "candidate_0", "candidate_1")


def read(source: Source) -> Iterator[Pair]:
    for number, value in json_lines.values(source):
        where, fields = f"{source.path}:{number}", value if isinstance(value, dict) else {}
        if missing := [key for key in _TEXTS if not isinstance(fields.get(key), str)]:
            raise DataError(f"{where}: a preference needs text under {missing[0]}")
        if (choice := fields.get("choice")) not in (0, 1, "0", "1") or isinstance(choice, bool):
            raise DataError(f"{where}: choice must be 0 or 1, the number of the better candidate")
        text, *candidates = (fields[key] for key in _TEXTS)
        if candidates[0] == candidates[1]:
            source.stats.skipped["with equal candidates"] += 1
        else:
            yield from ((text, candidates[index]) for index in (int(choice), 1 - int(choice)))
