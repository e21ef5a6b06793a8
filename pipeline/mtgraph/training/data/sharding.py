"""Divides the batches of each update among the ranks.

Every rank works out the same updates and takes its own shards of them. So an update holds the
same pairs on any number of GPUs, and training can resume on another number.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mtgraph.corpus.segments import batched
from mtgraph.training.data.batches import Batches, DataPosition, Rows


class Update(NamedTuple):
    """One step of the optimiser."""

    tokens: int  # on the target side, over all ranks
    after: DataPosition


class Shard(NamedTuple):
    """The pairs that one rank takes in one forward and backward pass."""

    rows: Rows  # none, where an update has too few pairs for all the ranks
    number: int  # among the update's shards
    update: Update


@dataclass(frozen=True)
class Sharder:
    accumulation: int  # batches in an update
    rank: int = 0
    ranks: int = 1

    @property
    def passes(self) -> int:
        """The number of shards that each rank takes in each update."""
        return math.lcm(self.accumulation, self.ranks) // self.ranks

    def shards(
        self, batches: Batches, start: DataPosition, updates: int | None = None
    ) -> Iterator[Shard]:
        """Yield this rank's shards from `start` until the epoch ends or `updates` are complete."""
        cuts = self.passes * self.ranks // self.accumulation
        groups = batched(batches.rest_of_epoch(start), self.accumulation)
        for group in itertools.islice(groups, updates):
            tokens = sum(int(batches.corpus.lengths(rows)[1].sum()) for rows, _ in group)
            update = Update(tokens, after=group[-1][1])
            parts = [rows[cut::cuts] for rows, _ in group for cut in range(cuts)]
            parts += [np.empty(0, np.int64)] * (self.passes * self.ranks - len(parts))
            for number in range(self.rank, len(parts), self.ranks):
                yield Shard(parts[number], number, update)
