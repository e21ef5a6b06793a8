"""Where each pair of a dataset stands in the user's files.

`places.zst` has a line of JSON for each pair that is not on the line after the pair before it.
"""

import contextlib
import itertools
import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from mtgraph import versioned
from mtgraph.corpus.segments import Pair, read_segments, segment_writer

FILE_NAME = "places.zst"
_FORMAT = 1


class Place(NamedTuple):
    line: int
    part: str  # the file of a folder, or the sheet of a workbook that has several


class _Placed(tuple[str, str]):
    """A pair that knows its place. A plain pair stands on the line after the one before it."""

    line: int
    part = ""


def at(line: int, pair: Pair) -> Pair:
    placed = _Placed(pair)
    placed.line = line
    return placed


def within(part: str, pairs: Iterable[Pair]) -> Iterator[Pair]:
    """Yield the pairs of one of several files or sheets."""
    line = 0
    for pair in pairs:
        placed = pair if isinstance(pair, _Placed) else _Placed(pair)
        placed.line = line = getattr(pair, "line", line + 1)
        placed.part = f"{part}, {placed.part}" if placed.part else part
        yield placed


@contextlib.contextmanager
def writer(path: Path) -> Iterator[Callable[[list[Pair]], None]]:
    """Give a function that records the places of the next pairs."""
    count, line, part = 0, 0, ""

    def record(pairs: list[Pair]) -> None:
        nonlocal count, line, part
        jumps = []
        for index, pair in enumerate(pairs, count):
            line += 1
            if isinstance(pair, _Placed) and (pair.line != line or pair.part != part):
                jumps.append(f"[{index},{pair.line},{json.dumps(pair.part)}]")
                line, part = pair.line, pair.part
        count += len(pairs)
        write(jumps)

    with segment_writer(path) as write:
        write([json.dumps({"format": _FORMAT})])
        yield record


def read(path: Path) -> Iterator[Place]:
    """Yield each pair's place, and go on counting lines after the last."""
    rows = map(json.loads, read_segments(path))
    versioned.check(next(rows)["format"], _FORMAT, path)
    start, first, part = 0, 1, ""
    for index, line, next_part in rows:
        yield from (Place(first + offset, part) for offset in range(index - start))
        start, first, part = index, line, next_part
    yield from (Place(line, part) for line in itertools.count(first))
