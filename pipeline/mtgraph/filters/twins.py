"""Segments are twins if they differ only in case, punctuation or spacing."""

import numpy as np
import polars as pl
import xxhash
from numpy.typing import NDArray


def twin_key(text: pl.Expr) -> pl.Expr:
    """What twins have in common. A segment of nothing but punctuation is its own key."""
    # Upper case first, so that "ß" meets "SS".
    key = text.str.to_uppercase().str.replace_all(r"[\p{P}\s]+", "")
    return pl.when(key == "").then(text).otherwise(key)


def twin_hashes(segments: pl.Series, seed: int) -> NDArray[np.uint64]:
    """Equal for twins, and the same in every release, which polars' own hash is not."""
    keys = pl.select(twin_key(pl.lit(segments))).to_series().cast(pl.Binary).to_list()
    return np.array([xxhash.xxh3_64_intdigest(key, seed) for key in keys], dtype=np.uint64)
