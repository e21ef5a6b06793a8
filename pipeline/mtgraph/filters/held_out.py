"""Chooses validation and test pairs by a seeded hash of the source alone.

Whether a pair is chosen then depends neither on its neighbours nor on any score: the sets stay
put when a threshold changes, and a growing corpus only adds to them, up to their largest size.
The seed is not the experiment's, so that models of different seeds can be compared.
"""

import numpy as np
import polars as pl

from mtgraph.corpus.frames import SIDES
from mtgraph.filters.near_duplicates import near_duplicate_hashes

_ROLES = ("devtest", "test")
_DEFAULT_SEED = 1


class HeldOutCandidates:
    """Keeps, for each role, the pairs with the lowest hashes seen so far."""

    def __init__(self, seed: int | None, max_pairs: int) -> None:
        self._seed = _DEFAULT_SEED if seed is None else seed
        self._max_pairs = max_pairs
        self._lowest = pl.DataFrame(schema={"src": pl.String, "trg": pl.String, "hash": pl.UInt64})

    def offer(self, pairs: pl.DataFrame) -> None:
        whole = pairs.select(SIDES).filter(pl.col("src") != "", pl.col("trg") != "")
        hashed = whole.with_columns(hash=near_duplicate_hashes(whole["src"], self._seed))
        both = pl.concat([self._lowest, hashed])
        hashes, firsts = np.unique(both["hash"].to_numpy(), return_index=True)
        roles = (np.flatnonzero(hashes % len(_ROLES) == role) for role in range(len(_ROLES)))
        lowest = np.concatenate([places[: self._max_pairs] for places in roles])
        self._lowest = both[firsts[np.sort(lowest)]]

    def take(self, role: str, share: float) -> pl.DataFrame:
        """Returns about that share of all the pairs offered, and at least one if there is any."""
        ours = self._lowest.filter(pl.col("hash") % len(_ROLES) == _ROLES.index(role))
        within_share = ours.filter(pl.col("hash") / 2.0**64 < share * len(_ROLES))
        return ours.head(max(within_share.height, 1)).select(SIDES)
