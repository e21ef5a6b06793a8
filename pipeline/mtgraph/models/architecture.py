"""The shape of a transformer, and the conventions that make it one that Marian can run."""

import math

import numpy as np
from numpy.typing import NDArray

from mtgraph.config.settings.base import Record

MAX_POSITIONS = 1024
LAYER_NORM_EPSILON = 1e-6

Weights = dict[str, NDArray[np.float32]]


class Architecture(Record, frozen=True):
    """Post-norm, ReLU, and one embedding matrix for source, target and output."""

    vocabulary: int
    encoder_layers: int
    decoder_layers: int
    width: int
    feed_forward: int
    heads: int
    source_vocabulary: int | None = None  # with this, the source has a matrix of its own


def position_encodings(width: int) -> NDArray[np.float32]:
    """(positions, width): sines, then cosines. Marian divides by `half - 1`, others by `half`."""
    half = width // 2
    rates = np.exp(-np.arange(half) * math.log(1e4) / (half - 1))
    angles = np.outer(np.arange(MAX_POSITIONS), rates)
    return np.concatenate([np.sin(angles), np.cos(angles)], axis=1).astype(np.float32)
