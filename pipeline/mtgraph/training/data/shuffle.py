"""Computes a random permutation instead of storing it, so that shuffling takes no memory."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_ROUNDS = 6
_ODD = np.uint64(0x9E3779B97F4A7C15)


def shuffled(positions: NDArray[np.int64], size: int, seed: Sequence[int]) -> NDArray[np.int64]:
    """Return the values at these positions in the seed's permutation of `range(size)`.

    A Feistel network permutes the next larger power of four. Whatever lands beyond `size` goes
    through it again (Black and Rogaway, 2002).
    """
    half = np.uint64(max(1, ((size - 1).bit_length() + 1) // 2))
    keys = np.random.SeedSequence(list(seed)).generate_state(_ROUNDS, np.uint64)
    values = positions.astype(np.uint64)
    pending = np.arange(len(values))
    while len(pending):
        left, right = np.divmod(values[pending], np.uint64(1) << half)
        for key in keys:
            mixed = (right + key) * _ODD
            mixed = (mixed ^ (mixed >> np.uint64(32))) * _ODD
            left, right = right, left ^ (mixed >> (np.uint64(64) - half))
        values[pending] = (left << half) | right
        pending = pending[values[pending] >= size]
    return values.astype(np.int64)
