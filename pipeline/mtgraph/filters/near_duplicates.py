"""Segments are near duplicates if they differ only in case, punctuation or spacing."""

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


def near_duplicate_keys(segments: pl.Series) -> pl.Series:
    """Returns a key that near duplicates share. A segment of only punctuation is its own key."""
    # A regular expression pays for each match, so it gets only what a byte table leaves.
    text: bytes = segments.str.join("\n").cast(pl.Binary).item()
    keys = lines_of(text.translate(_ASCII_UPPER, _ASCII_IGNORED), len(segments))
    keys = change_where(
        keys.str.len_bytes() > keys.str.len_chars(),
        keys,
        lambda rest: rest.str.to_uppercase().str.replace_all(_IGNORED, ""),  # so "ß" meets "SS"
    )
    return keys.zip_with(keys != "", segments).alias(segments.name)


def near_duplicate_key(text: pl.Expr) -> pl.Expr:
    return text.map_batches(near_duplicate_keys, pl.String, is_elementwise=True)


def near_duplicate_hashes(segments: pl.Series, seed: int) -> NDArray[np.uint64]:
    """Returns hashes of the keys that, unlike polars' own, are the same in every release."""
    keys = near_duplicate_keys(segments).cast(pl.Binary).to_list()
    return np.fromiter(map(xxhash.xxh3_64_intdigest, keys, itertools.repeat(seed)), np.uint64)
