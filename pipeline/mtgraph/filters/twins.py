"""Segments are twins if they differ only in case, punctuation or spacing."""

import itertools
import string

import numpy as np
import polars as pl
import xxhash
from numpy.typing import NDArray

from mtgraph.corpus.frames import lines_of
from mtgraph.text.normalize import change_where

_IGNORED = r"[\p{P}\s]+"
_ASCII_IGNORED = b"!\"#%&'()*,-./:;?@[\\]_{} \t\v\f\r"
_ASCII_UPPER = bytes.maketrans(string.ascii_lowercase.encode(), string.ascii_uppercase.encode())


def twin_keys(segments: pl.Series) -> pl.Series:
    """What twins have in common. A segment of nothing but punctuation is its own key."""
    # A regular expression pays for each match, so it gets only what a byte table leaves.
    text: bytes = segments.str.join("\n").cast(pl.Binary).item()
    keys = lines_of(text.translate(_ASCII_UPPER, _ASCII_IGNORED), len(segments))
    keys = change_where(
        keys.str.len_bytes() > keys.str.len_chars(),
        keys,
        lambda rest: rest.str.to_uppercase().str.replace_all(_IGNORED, ""),  # so "ß" meets "SS"
    )
    return keys.zip_with(keys != "", segments).alias(segments.name)


def twin_key(text: pl.Expr) -> pl.Expr:
    return text.map_batches(twin_keys, pl.String, is_elementwise=True)


def twin_hashes(segments: pl.Series, seed: int) -> NDArray[np.uint64]:
    """Equal for twins, and the same in every release, which polars' own hash is not."""
    keys = twin_keys(segments).cast(pl.Binary).to_list()
    return np.fromiter(map(xxhash.xxh3_64_intdigest, keys, itertools.repeat(seed)), np.uint64)
