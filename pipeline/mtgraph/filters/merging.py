"""Decides which pairs of the joined training sets stay."""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from mtgraph.corpus.frames import SIDES
from mtgraph.filters.deduplicate import DeduplicationTable, Status
from mtgraph.filters.near_duplicates import near_duplicate_key

_SCORE_STEPS = 10_000


def fill_table(
    table: DeduplicationTable, frames: Iterable[pl.DataFrame], reserved: pl.DataFrame, near: bool
) -> None:
    """Enters scored pairs. One leaks if either side is a near duplicate of a `reserved` pair's."""
    keys = {side: near_duplicate_key(pl.col(side)).hash(seed=0) for side in SIDES}
    taken = reserved.select(**keys)
    exact = pl.struct(SIDES).hash(seed=0)
    leaks = pl.any_horizontal(pl.col(f"{side}_key").is_in(taken[side].implode()) for side in SIDES)
    is_empty = pl.any_horizontal(pl.col(SIDES) == "")  # as in a trusted set
    columns = {
        "keys": pl.struct("src_key", "trg_key").hash(seed=0) if near else exact,
        "exact_hashes": exact.cast(pl.UInt32, wrap_numerical=True),
        "scores": (pl.col("score") * _SCORE_STEPS).round(),
        "statuses": pl.when(is_empty)
        .then(Status.EMPTY.value)
        .when(leaks)
        .then(Status.IN_VALIDATION_OR_TEST.value)
        .otherwise(Status.KEPT.value),
    }
    start = 0
    for frame in frames:
        rows = frame.with_columns(**{f"{s}_key": key for s, key in keys.items()}).select(**columns)
        for name in columns:
            getattr(table, name)[start : start + frame.height] = rows[name].to_numpy()
        start += frame.height


def kept_pairs(table: DeduplicationTable, frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    start = 0
    for frame in frames:
        yield frame.filter(table.statuses[start : start + frame.height] == Status.KEPT.value)
        start += frame.height


def kept_by_dataset(table: DeduplicationTable, counts: list[int]) -> list[int]:
    parts = np.split(table.statuses, np.cumsum(counts, dtype=np.int64))[:-1]
    return [int(np.count_nonzero(part == Status.KEPT.value)) for part in parts]


def dropped_by_reason(table: DeduplicationTable) -> dict[str, int]:
    lost = (status for status in Status if status != Status.KEPT)
    return {status.reason: int(np.count_nonzero(table.statuses == status.value)) for status in lost}
