"""Finds the duplicates in a corpus that does not fit in memory, from 15 bytes per pair."""

from collections.abc import Iterable, Iterator
from enum import IntEnum

import numpy as np
import polars as pl
from numpy.typing import NDArray

from mtgraph.corpus.frames import SIDES
from mtgraph.corpus.segments import BATCH_SIZE
from mtgraph.filters.near_duplicates import near_duplicate_key

_SCORE_STEPS = 10_000
_PARTS = 64  # sorted one at a time, since sorting takes several times the memory of its keys


class Status(IntEnum):
    KEPT = 0
    EMPTY = 1
    IN_VALIDATION_OR_TEST = 2
    DUPLICATE = 3
    NEAR_DUPLICATE = 4
    OVER_MAX_SENTENCES = 5
    CORRECTED = 6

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

    def fill(
        self,
        frames: Iterable[pl.DataFrame],
        reserved: pl.DataFrame,
        near: bool,
        corrections: pl.DataFrame | None = None,
    ) -> None:
        """Enters scored pairs. One leaks if a side is a near duplicate of a `reserved` pair's.

        One is replaced if its source is a near duplicate of a correction's.
        """
        keys = {side: near_duplicate_key(pl.col(side)).hash(seed=0) for side in SIDES}
        taken = reserved.select(**keys)
        corrected = (reserved.clear() if corrections is None else corrections).select(**keys)["src"]
        exact = pl.struct(SIDES).hash(seed=0)
        leaks = pl.any_horizontal(pl.col(f"{s}_key").is_in(taken[s].implode()) for s in SIDES)
        is_empty = pl.any_horizontal(pl.col(SIDES) == "")  # as in a trusted set
        columns = {
            "keys": pl.struct("src_key", "trg_key").hash(seed=0) if near else exact,
            "exact_hashes": exact.cast(pl.UInt32, wrap_numerical=True),
            "scores": (pl.col("score") * _SCORE_STEPS).round(),
            "statuses": pl.when(is_empty)
            .then(Status.EMPTY.value)
            .when(pl.col("src_key").is_in(corrected.implode()))
            .then(Status.CORRECTED.value)
            .when(leaks)
            .then(Status.IN_VALIDATION_OR_TEST.value)
            .otherwise(Status.KEPT.value),
        }
        start = 0
        for frame in frames:
            rows = frame.with_columns(**{f"{s}_key": k for s, k in keys.items()}).select(**columns)
            for name in columns:
                getattr(self, name)[start : start + frame.height] = rows[name].to_numpy()
            start += frame.height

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

    def kept_pairs(self, frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        start = 0
        for frame in frames:
            yield frame.filter(self.statuses[start : start + frame.height] == Status.KEPT.value)
            start += frame.height

    def kept_by_dataset(self, counts: list[int]) -> list[int]:
        parts = np.split(self.statuses, np.cumsum(counts, dtype=np.int64))[:-1]
        return [int(np.count_nonzero(part == Status.KEPT.value)) for part in parts]

    def reasons_by_dataset(self, counts: list[int]) -> Iterator[Iterator[list[str]]]:
        """Yields, for each dataset and in batches, why each pair was dropped, or "" if not."""
        names = np.array(["" if s == Status.KEPT else s.reason for s in Status], object)
        for part in np.split(self.statuses, np.cumsum(counts, dtype=np.int64))[:-1]:
            batches = np.split(part, range(BATCH_SIZE, len(part), BATCH_SIZE))
            yield (names[batch].tolist() for batch in batches)

    def dropped_by_reason(self) -> dict[str, int]:
        dropped = (status for status in Status if status != Status.KEPT)
        counts = {s: int(np.count_nonzero(self.statuses == s.value)) for s in dropped}
        return {s.reason: count for s, count in counts.items() if count or s != Status.CORRECTED}

    def _kept_rows(self, part: int) -> NDArray[np.intp]:
        return np.flatnonzero(self._is_kept(part))

    def _is_kept(self, part: int) -> NDArray[np.bool_]:
        chosen: NDArray[np.bool_] = self.keys.view(np.uint8)[::8] % _PARTS == part
        chosen &= self.statuses == Status.KEPT.value
        return chosen
