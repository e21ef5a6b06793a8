"""Deals the batches of each update out to the ranks, as tensors.

Every rank works out the same updates and takes its portions of them. So an update holds the same
pairs on any number of GPUs, and training can resume on another number.
"""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from torch.utils.data import DataLoader, Dataset

from mtgraph.corpus.segments import batched
from mtgraph.models.padding import Padded
from mtgraph.training.batches import Batches, Place, Rows
from mtgraph.training.tokens import TokenizedCorpus

_GPU_WORKERS = 2


class Update(NamedTuple):
    tokens: int  # on the target side, over all ranks
    after: Place


class Order(NamedTuple):
    rows: Rows  # none, where an update has too few pairs for all the ranks
    number: int  # among the update's portions
    update: Update


class Portion(NamedTuple):
    """What one rank takes in one pass."""

    source: Padded
    target: Padded
    counts: bool  # if not, it only keeps this rank in step with the others
    number: int
    update: Update


@dataclass(frozen=True)
class Dealer:
    accumulation: int  # batches in an update
    rank: int = 0
    ranks: int = 1

    @property
    def passes(self) -> int:
        """Of each rank, in each update."""
        return math.lcm(self.accumulation, self.ranks) // self.ranks

    def orders(self, batches: Batches, start: Place, updates: int | None = None) -> Iterator[Order]:
        """Up to the end of the epoch, or of so many updates."""
        cuts = self.passes * self.ranks // self.accumulation
        groups = batched(batches.rest_of_epoch(start), self.accumulation)
        for group in itertools.islice(groups, updates):
            tokens = sum(int(batches.corpus.lengths(rows)[1].sum()) for rows, _ in group)
            update = Update(tokens, after=group[-1][1])
            portions = [rows[cut::cuts] for rows, _ in group for cut in range(cuts)]
            portions += [np.empty(0, np.int64)] * (self.passes * self.ranks - len(portions))
            for number in range(self.rank, len(portions), self.ranks):
                yield Order(portions[number], number, update)


class _Portions(Dataset[Portion]):
    def __init__(self, corpus: TokenizedCorpus) -> None:
        self._corpus = corpus

    def __getitem__(self, order: Order) -> Portion:
        rows = order.rows.tolist()
        sources, targets = zip(*map(self._corpus.pair, rows or [0]), strict=True)
        return Portion(Padded.of(sources), Padded.of(targets), bool(rows), *order[1:])


class _Sampler:
    def __init__(self, orders: Callable[[], Iterator[Order]]) -> None:
        self._orders = orders

    def __iter__(self) -> Iterator[Order]:
        yield from self._orders()


class Feed:
    """Each pass over it asks `orders` anew. Being no `DataLoader`, Lightning leaves it as it is."""

    def __init__(
        self, corpus: TokenizedCorpus, orders: Callable[[], Iterator[Order]], on_gpu: bool
    ) -> None:
        # On a CPU, a worker would only take a core from the training.
        self._loader = DataLoader(
            _Portions(corpus),
            batch_size=None,
            sampler=_Sampler(orders),
            num_workers=_GPU_WORKERS if on_gpu else 0,
            persistent_workers=on_gpu,
            pin_memory=on_gpu,
        )

    def __iter__(self) -> Iterator[Portion]:
        return iter(self._loader)
