"""Finds the duplicates in a corpus that does not fit in memory, from 15 bytes per pair."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

_PARTS = 64  # sorted one at a time, since sorting takes several times the memory of its keys


class Status(IntEnum):
    KEPT = 0
    EMPTY = 1
    IN_VALIDATION_OR_TEST = 2
    DUPLICATE = 3
    NEAR_DUPLICATE = 4
    OVER_MAX_SENTENCES = 5

    @property
    def reason(self) -> str:
        return self.name.lower().replace("_", "-")


class DeduplicationTable:
    """Holds the hashes, the score and the status of each pair of a corpus, without its text."""

    def __init__(self, pairs: int) -> None:
        self.keys = np.zeros(pairs, np.uint64)  # equal for pairs that count as duplicates
        self.exact_hashes = np.zeros(pairs, np.uint32)  # equal for identical pairs
        self.scores = np.zeros(pairs, np.uint16)
        self.statuses = np.zeros(pairs, np.uint8)

    def deduplicate(self) -> None:
        """Of the kept pairs with one key, the best scored stays, and of those the first."""
        for part in range(_PARTS):
            rows = self._kept_rows(part)
            rows = rows[np.lexsort((~self.scores[rows], self.keys[rows]))]
            keys, exact_hashes = self.keys[rows], self.exact_hashes[rows]
            is_best = np.concatenate([[True], keys[1:] != keys[:-1]])[: len(rows)]
            same = exact_hashes == exact_hashes[is_best][np.cumsum(is_best) - 1]
            statuses = np.where(same, Status.DUPLICATE, Status.NEAR_DUPLICATE)
            self.statuses[rows[~is_best]] = statuses[~is_best]

    def subsample(self, most: int, seed: int) -> None:
        """Drops pairs at random until no more than `most` are kept."""
        parts = [np.count_nonzero(self._is_kept(part)) for part in range(_PARTS)]
        if sum(parts) <= most:
            return
        generator = np.random.default_rng(seed)
        for part, stay in enumerate(generator.multivariate_hypergeometric(parts, most)):
            surplus = generator.permutation(self._kept_rows(part))[stay:]
            self.statuses[surplus] = Status.OVER_MAX_SENTENCES

    def _kept_rows(self, part: int) -> NDArray[np.intp]:
        return np.flatnonzero(self._is_kept(part))

    def _is_kept(self, part: int) -> NDArray[np.bool_]:
        chosen: NDArray[np.bool_] = self.keys.view(np.uint8)[::8] % _PARTS == part
        chosen &= self.statuses == Status.KEPT.value
        return chosen
