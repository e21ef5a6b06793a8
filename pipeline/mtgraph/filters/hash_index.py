"""Looks up millions of integers at a time, several times faster than a binary search."""

import numpy as np
from numpy.typing import NDArray

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
_SLOTS_PER_KEY_BITS = 3  # so sparse that the first probe nearly always decides


class HashIndex:
    """A hash table with linear probing. Positions count from 1, and 0 means absent."""

    def __init__(self, keys: NDArray[np.uint64]) -> None:
        bits = len(keys).bit_length() + _SLOTS_PER_KEY_BITS
        self._shift, self._mask = np.uint64(64 - bits), (1 << bits) - 1
        self._keys = np.concatenate([np.zeros(1, np.uint64), keys])
        self._positions = np.zeros(1 << bits, np.int32)
        unplaced, slots = np.arange(1, len(keys) + 1), self._home(keys)
        while len(unplaced):
            free = self._positions[slots] == 0
            self._positions[slots[free]] = unplaced[free]
            collided = self._positions[slots] != unplaced
            unplaced, slots = unplaced[collided], (slots[collided] + 1) & self._mask

    def find(self, keys: NDArray[np.uint64]) -> NDArray[np.int32]:
        slots = self._home(keys)
        found = self._positions.take(slots)
        unsure = np.flatnonzero((found != 0) & (self._keys.take(found) != keys))
        while len(unsure):
            slots[unsure] = (slots[unsure] + 1) & self._mask
            again = found[unsure] = self._positions[slots[unsure]]
            unsure = unsure[(again != 0) & (self._keys[again] != keys[unsure])]
        return found

    def _home(self, keys: NDArray[np.uint64]) -> NDArray[np.int64]:
        slots = keys * _GOLDEN_RATIO
        slots >>= self._shift
        return slots.view(np.int64)
