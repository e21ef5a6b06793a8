"""Appends dimensions to a post-norm transformer's states, and keeps what the model computes.

Two exports need a layer norm that passes its input on, which takes spare dimensions. The first two
of them then hold a huge constant, so that the variance is the same for every input and the norm is
linear. It still subtracts the mean, which the next two carry to the first attention.

The model's own norms now average over the spare dimensions too. Those follow the mean of the
others as far as linear layers can compute it, and what remains changes a state by about 0.001.
"""

import math

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float32]

LEAST = 4  # the number of spare dimensions that a passing norm takes
_CONSTANT = 2.0**14  # which float16 can hold


def with_zeros(array: Array, count: int, axis: int = -1) -> Array:
    shape = list(array.shape)
    shape[axis] = count
    return np.concatenate([array, np.zeros(shape, np.float32)], axis)


def with_means(array: Array, spare: int) -> Array:
    """Extend a matrix or a bias that writes to the state, so that it leaves the mean as it is."""
    return np.concatenate([array, array.mean(axis=0, keepdims=True).repeat(spare, axis=0)])


def with_larger_heads(array: Array, heads: int, count: int, axis: int = 0) -> Array:
    """Append `count` zeros to each head's part of an axis."""
    moved = np.moveaxis(array, axis, 0)
    padded = with_zeros(moved.reshape(heads, -1, *moved.shape[1:]), count, axis=1)
    return np.ascontiguousarray(np.moveaxis(padded.reshape(-1, *moved.shape[1:]), 0, axis))


def norm(scale: Array, bias: Array, spare: int) -> tuple[Array, Array]:
    """Return the scale and the bias of one of the model's own norms."""
    shrunk = scale * math.sqrt(len(scale) / (len(scale) + spare))
    return with_zeros(shrunk, spare), with_means(bias, spare)


def constant(width: int, spare: int) -> Array:
    """Return what must be added to the input of a passing norm."""
    vector = np.zeros(width + spare, np.float32)
    vector[width : width + 2] = _CONSTANT, -_CONSTANT
    return vector


def passing_scale(width: int, spare: int, is_last: bool) -> Array:
    """Return the scale of a passing norm, whose bias is zero. The last one isolates the mean."""
    factors = np.ones(width + spare, np.float32)
    factors[width : width + 2] = 0
    if is_last:
        factors[width + 2 : width + LEAST] = -1, 1
        factors[width + LEAST :] = 0
    return factors * _CONSTANT * math.sqrt(2 / (width + spare))


def reading_the_mean(matrix: Array, spare: int) -> Array:
    """Extend a matrix that reads the last passing norm's output, so that it adds the mean back."""
    extended, width = with_zeros(matrix, spare), matrix.shape[1]
    extended[:, width + 2 : width + LEAST] = np.outer(matrix.sum(axis=1), [0.5, -0.5])
    return extended
