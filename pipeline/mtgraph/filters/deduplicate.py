"""Finds the repeats in a corpus that does not fit in memory, from 15 bytes per pair."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

_PARTS = 64  # sorted one at a time, since sorting takes several times the memory of its keys


class Fate(IntEnum):
    KEPT = 0
    EMPTY = 1
    IN_VALIDATION_OR_TEST = 2
    DUPLICATE = 3
    NEAR_DUPLICATE = 4
    OVER_MAX_SENTENCES = 5

    @property
    def reason(self) -> str:
        return self.name.lower().replace("_", "-")


class Ledger:
    """A row for each pair of a corpus."""

    def __init__(self, pairs: int) -> None:
        self.keys = np.zeros(pairs, np.uint64)  # equal for the pairs that are to count as one
        self.spellings = np.zeros(pairs, np.uint32)  # equal for identical ones among those
        self.scores = np.zeros(pairs, np.uint16)
        self.fates = np.zeros(pairs, np.uint8)

    def deduplicate(self) -> None:
        """Of the kept pairs with one key, the best scored stays, and of those the first."""
        for part in range(_PARTS):
            rows = self._kept_rows(part)
            rows = rows[np.lexsort((~self.scores[rows], self.keys[rows]))]
            keys, spellings = self.keys[rows], self.spellings[rows]
            is_best = np.concatenate([[True], keys[1:] != keys[:-1]])[: len(rows)]
            same = spellings == spellings[is_best][np.cumsum(is_best) - 1]
            fates = np.where(same, Fate.DUPLICATE, Fate.NEAR_DUPLICATE)
            self.fates[rows[~is_best]] = fates[~is_best]

    def thin_out(self, most: int, seed: int) -> None:
        """Keep a random `most` of the kept pairs."""
        parts = [np.count_nonzero(self._is_kept(part)) for part in range(_PARTS)]
        if sum(parts) <= most:
            return
        generator = np.random.default_rng(seed)
        for part, stay in enumerate(generator.multivariate_hypergeometric(parts, most)):
            surplus = generator.permutation(self._kept_rows(part))[stay:]
            self.fates[surplus] = Fate.OVER_MAX_SENTENCES

    def _kept_rows(self, part: int) -> NDArray[np.intp]:
        return np.flatnonzero(self._is_kept(part))

    def _is_kept(self, part: int) -> NDArray[np.bool_]:
        chosen: NDArray[np.bool_] = self.keys.view(np.uint8)[::8] % _PARTS == part
        chosen &= self.fates == Fate.KEPT.value
        return chosen
