"""Keeps the validation and test sentences, and their twins, out of the training set."""

import polars as pl

from mtgraph.corpus.frames import SIDES
from mtgraph.filters.twins import twin_key


def leaks(reserved: pl.DataFrame) -> pl.Expr:
    """True of a pair that shares either side with one of the reserved pairs."""
    keys = {side: reserved.select(twin_key(pl.col(side)).unique()).to_series() for side in SIDES}
    return pl.any_horizontal(twin_key(pl.col(side)).is_in(keys[side].implode()) for side in SIDES)
