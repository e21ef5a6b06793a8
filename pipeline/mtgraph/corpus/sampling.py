"""Seeded samples of a stream, in memory that does not grow with the stream."""

import itertools
import random
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

import numpy as np

from mtgraph.corpus.segments import batched, read_segments, segment_writer

T = TypeVar("T")

_TICKETS = 1 << 16


def reservoir(items: Iterable[T], size: int, seed: int) -> list[T]:
    generator = random.Random(seed)
    sample: list[T] = []
    for seen, item in enumerate(items, 1):
        if seen <= size:
            sample.append(item)
        elif (slot := int(generator.random() * seen)) < size:
            sample[slot] = item
    return sample


class StreamSample:
    """A sample of segments that is too large for memory. It keeps their order.

    Each segment draws a ticket, and the lowest tickets win. A segment is written to the disk only
    while its ticket can still win.
    """

    def __init__(self, size: int, seed: int, scratch: Path) -> None:
        self.offered = 0
        self._size, self._generator = size, np.random.default_rng(seed)
        self._segments, self._tickets = scratch / "sample.zst", scratch / "sample.tickets"
        self._counts = np.zeros(_TICKETS, np.int64)  # of the written segments, by ticket
        self._highest = _TICKETS - 1  # that can still win

    def offer(self, batches: Iterable[list[str]]) -> None:
        with segment_writer(self._segments) as write, self._tickets.open("wb") as file:
            for batch in batches:
                tickets = self._generator.integers(_TICKETS, size=len(batch), dtype=np.uint16)
                may_win = tickets <= self._highest
                write(list(itertools.compress(batch, may_win)))
                tickets[may_win].tofile(file)
                self._counts += np.bincount(tickets[may_win], minlength=_TICKETS)
                self._highest = min(
                    self._highest, int(self._counts.cumsum().searchsorted(self._size))
                )
                self.offered += len(batch)

    def __iter__(self) -> Iterator[str]:
        places = self._size - int(self._counts[: self._highest].sum())  # for the highest ticket
        with self._tickets.open("rb") as file:
            for batch in batched(read_segments(self._segments)):
                tickets = np.fromfile(file, np.uint16, len(batch))
                wins, ties = tickets < self._highest, np.flatnonzero(tickets == self._highest)
                wins[ties[:places]] = True
                places -= len(ties[:places])
                yield from itertools.compress(batch, wins)
