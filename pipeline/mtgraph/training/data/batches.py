"""Groups pairs of similar length into batches of a number of tokens, in a seeded order."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtgraph.training.data.shuffle import shuffled
from mtgraph.training.data.tokens import TokenizedCorpus

_POOL_PAIRS = 100_000  # sorted by length together
_LEAST_POOL_PAIRS = 600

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
        """Yield the rows of each batch from `start` on, with the position after it."""
        bounds = self._pool_bounds()
        pools = len(bounds) - 1
        for pool in range(start.pool, pools):
            positions = np.arange(bounds[pool], bounds[pool + 1])
            groups = list(self._by_length(self._pairs_at(positions, start.epoch)))
            order = np.random.default_rng([self.seed, start.epoch, pool]).permutation(len(groups))
            after = [DataPosition(start.epoch, pool, batch) for batch in range(1, len(groups))]
            following = (start.epoch + 1, 0) if pool + 1 == pools else (start.epoch, pool + 1)
            after.append(DataPosition(*following))
            batches = zip((groups[index] for index in order), after, strict=True)
            yield from itertools.islice(batches, start.batch if pool == start.pool else 0, None)

    def _pool_bounds(self) -> list[int]:
        """Return the position at which each pool of an epoch starts, and then the epoch's end.

        The copies of a weighted pair are equally long, so in one pool they would share a batch, and
        count for little more than one. More pools spread them over the epoch.
        """
        corpus, bounds = self.corpus, [0]
        copies, closing = max(part.weight for part in corpus.parts), corpus.closing_pairs
        stages = [(corpus.epoch_pairs - closing, copies)]
        stages += [(closing, copies * closing / corpus.real_pairs + 1)] if closing else []
        for size, repeats in stages:
            pools = max(-(-size // _POOL_PAIRS), min(int(repeats), size // _LEAST_POOL_PAIRS))
            bounds += [bounds[-1] + size * (pool + 1) // pools for pool in range(pools)]
        return bounds

    def _draws_at(self, positions: Rows, epoch: int) -> Rows:
        """Shuffle the positions of one pool. Those that close the epoch draw only real pairs."""
        closing, real = self.corpus.closing_pairs, self.corpus.real_pairs
        mixed = self.corpus.epoch_pairs - closing
        if positions[0] >= mixed:
            draws = positions - mixed
        else:
            draws = closing + shuffled(positions, mixed, [self.seed, epoch])
        if closing:  # So that every real set has its share of the end.
            draws[draws < real] = shuffled(draws[draws < real], real, [self.seed, epoch, 2])
        return draws

    def _pairs_at(self, positions: Rows, epoch: int) -> Rows:
        """Return the rows at these positions. A fractionally weighted part rotates by epoch."""
        draws = self._draws_at(positions, epoch)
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
