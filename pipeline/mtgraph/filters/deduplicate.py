"""Finds the repeats in a corpus that does not fit in memory, from eight bytes per pair."""

from collections.abc import Iterable

import numpy as np
import polars as pl
from numpy.typing import NDArray


def first_occurrences(frames: Iterable[pl.DataFrame]) -> NDArray[np.bool_]:
    """For each pair, whether it is the first of its kind."""
    pair = pl.concat_str("src", "trg", separator="\n")
    parts = [frame.select(pair.hash(seed=0)).to_series().to_numpy() for frame in frames]
    hashes = np.concatenate([np.empty(0, np.uint64), *parts])
    del parts
    first = np.zeros(len(hashes), dtype=bool)
    first[np.unique(hashes, return_index=True)[1]] = True
    return first
