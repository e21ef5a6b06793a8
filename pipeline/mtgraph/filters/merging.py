"""Decides which pairs of the joined training sets stay."""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from mtgraph.corpus.frames import SIDES
from mtgraph.filters.deduplicate import Fate, Ledger
from mtgraph.filters.twins import twin_key

_SCORE_STEPS = 10_000


def enter(
    ledger: Ledger, frames: Iterable[pl.DataFrame], reserved: pl.DataFrame, near: bool
) -> None:
    """`frames` have a `score`. A pair leaks if either side is a twin of a `reserved` pair's."""
    twins = {side: twin_key(pl.col(side)).hash(seed=0) for side in SIDES}
    taken = reserved.select(**twins)
    exact = pl.struct(SIDES).hash(seed=0)
    leaks = pl.any_horizontal(pl.col(f"{side}_twin").is_in(taken[side].implode()) for side in SIDES)
    is_empty = pl.any_horizontal(pl.col(SIDES) == "")  # as in a trusted set
    columns = {
        "keys": pl.struct("src_twin", "trg_twin").hash(seed=0) if near else exact,
        "spellings": exact.cast(pl.UInt32, wrap_numerical=True),
        "scores": (pl.col("score") * _SCORE_STEPS).round(),
        "fates": pl.when(is_empty)
        .then(Fate.EMPTY.value)
        .when(leaks)
        .then(Fate.IN_VALIDATION_OR_TEST.value)
        .otherwise(Fate.KEPT.value),
    }
    start = 0
    for frame in frames:
        rows = frame.with_columns(**{f"{s}_twin": t for s, t in twins.items()}).select(**columns)
        for name in columns:
            getattr(ledger, name)[start : start + frame.height] = rows[name].to_numpy()
        start += frame.height


def survivors(ledger: Ledger, frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    start = 0
    for frame in frames:
        yield frame.filter(ledger.fates[start : start + frame.height] == Fate.KEPT.value)
        start += frame.height


def kept_by_part(ledger: Ledger, counts: list[int]) -> list[int]:
    parts = np.split(ledger.fates, np.cumsum(counts, dtype=np.int64))[:-1]
    return [int(np.count_nonzero(part == Fate.KEPT.value)) for part in parts]


def tally(ledger: Ledger) -> dict[str, int]:
    lost = (fate for fate in Fate if fate != Fate.KEPT)
    return {fate.reason: int(np.count_nonzero(ledger.fates == fate.value)) for fate in lost}
