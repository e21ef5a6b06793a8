"""Which pairs go together: those of like length, up to a number of tokens, in a seeded order."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtgraph.training.data.shuffle import shuffled
from mtgraph.training.data.tokens import TokenizedCorpus

_POOL_PAIRS = 100_000  # sorted by length together

Rows = NDArray[np.int64]


class DataPosition(NamedTuple):
    epoch: int = 0
    pool: int = 0
    batch: int = 0


@dataclass(frozen=True)
class Batches:
    corpus: TokenizedCorpus
    batch_tokens: int
    seed: int

    def rest_of_epoch(self, start: DataPosition) -> Iterator[tuple[Rows, DataPosition]]:
        """Each batch's pairs, and the place that follows it."""
        size = self.corpus.epoch_pairs
        pools = -(-size // _POOL_PAIRS)
        for pool in range(start.pool, pools):
            positions = np.arange(size * pool // pools, size * (pool + 1) // pools)
            groups = list(self._by_length(self._pairs_at(positions, start.epoch)))
            order = np.random.default_rng([self.seed, start.epoch, pool]).permutation(len(groups))
            places = [DataPosition(start.epoch, pool, batch) for batch in range(1, len(groups))]
            is_last = pool + 1 == pools
            places.append(
                DataPosition(start.epoch + 1) if is_last else DataPosition(start.epoch, pool + 1)
            )
            batches = zip((groups[index] for index in order), places, strict=True)
            yield from itertools.islice(batches, start.batch if pool == start.pool else 0, None)

    def _pairs_at(self, positions: Rows, epoch: int) -> Rows:
        """A part whose weight is no whole number goes on where its last epoch ended."""
        draws = shuffled(positions, self.corpus.epoch_pairs, [self.seed, epoch])
        pairs, first = np.empty_like(draws), 0
        for part in self.corpus.parts:
            own = (first <= draws) & (draws < first + part.draws)
            if own.any():
                turns = (draws[own] - first + epoch * part.draws) % part.pairs
                pairs[own] = part.start + shuffled(turns, part.pairs, [self.seed, part.start, 1])
            first += part.draws
        return pairs

    def _by_length(self, pool: Rows) -> Iterator[Rows]:
        lengths = self.corpus.lengths(pool)
        longer = lengths.max(axis=0)
        order = np.lexsort((lengths[1], longer))
        start = 0
        for end, length in enumerate(longer[order].tolist()):
            if end > start and (end + 1 - start) * length > self.batch_tokens:
                yield pool[order[start:end]]
                start = end
        yield pool[order[start:]]
