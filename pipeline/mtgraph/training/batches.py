"""Batches of like-length pairs, filled up to a number of tokens and shuffled reproducibly."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtgraph.models.padding import Padded
from mtgraph.training.tokens import TokenizedCorpus

_POOL_PAIRS = 200_000  # sorted by length together


class Batch(NamedTuple):
    source: Padded
    target: Padded


class Place(NamedTuple):
    epoch: int
    batch: int


class Batches:
    """One pass over a corpus. Each further pass takes another order."""

    def __init__(self, corpus: TokenizedCorpus, batch_tokens: int, seed: int, start: Place) -> None:
        self._corpus = corpus
        self._batch_tokens = batch_tokens
        self._seed = seed
        self._next = start

    def __iter__(self) -> Iterator[Batch]:
        place, self._next = self._next, Place(self._next.epoch + 1, 0)
        for group in itertools.islice(self._groups(place.epoch), place.batch, None):
            sources, targets = zip(*map(self._corpus.pair, group), strict=True)
            yield Batch(Padded.of(sources), Padded.of(targets))

    def _groups(self, epoch: int) -> Iterator[NDArray[np.int64]]:
        generator = np.random.default_rng([self._seed, epoch])
        order = generator.permutation(len(self._corpus))
        for pool in np.array_split(order, -(-len(order) // _POOL_PAIRS)):
            groups = list(self._by_length(pool))
            yield from (groups[index] for index in generator.permutation(len(groups)))

    def _by_length(self, pool: NDArray[np.int64]) -> Iterator[NDArray[np.int64]]:
        lengths = self._corpus.lengths(pool)
        longer = lengths.max(axis=0)
        order = np.lexsort((lengths[1], longer))
        start = 0
        for end, length in enumerate(longer[order].tolist()):
            if end > start and (end + 1 - start) * length > self._batch_tokens:
                yield pool[order[start:end]]
                start = end
        yield pool[order[start:]]
