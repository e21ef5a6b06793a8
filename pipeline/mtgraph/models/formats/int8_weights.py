"""Holds the 8-bit form of a native model: the weights that Bergamot runs, and their alphas.

Each matrix has one scale, as in Bergamot. Biases and layer norms stay in float32.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mtgraph.models.architecture import Weights
from mtgraph.models.formats.shortlist import Shortlist

LARGEST = 127
_SCALE, _ALPHA = ":scale", ":alpha"  # after a matrix's name, in a stored model

Arrays = dict[str, NDArray[Any]]


class Int8Matrix(NamedTuple):
    values: NDArray[np.int8]
    scale: np.float32  # what the weights were multiplied by

    @classmethod
    def of(cls, weights: NDArray[np.float32]) -> Self:
        scale = np.float32(LARGEST / (float(np.abs(weights).max()) or 1.0))
        return cls(np.rint(weights * scale).astype(np.int8), scale)

    def dequantized(self) -> NDArray[np.float32]:
        return self.values.astype(np.float32) / self.scale


@dataclass(frozen=True)
class Quantization:
    matrices: dict[str, Int8Matrix]
    # What the input of each matrix is multiplied by before it is rounded to 8 bits. The output
    # layer's is under the name of the embeddings.
    alphas: dict[str, float]
    shortlist: Shortlist

    def describes(self, weights: Weights) -> bool:
        """Tell whether these are still the weights that were quantised."""
        return all(
            name in weights and np.array_equal(matrix.dequantized(), weights[name])
            for name, matrix in self.matrices.items()
        )

    def packed(self, weights: Weights) -> Arrays:
        """Return the arrays to store: the 8-bit matrices, and the other weights as they are."""
        arrays: Arrays = dict(weights)
        for name, (values, scale) in self.matrices.items():
            arrays |= {name: values, name + _SCALE: np.array([scale], np.float32)}
        for name, alpha in self.alphas.items():
            arrays[name + _ALPHA] = np.array([alpha], np.float32)
        return arrays

    @classmethod
    def unpacked(cls, arrays: Arrays, shortlist: Shortlist) -> tuple[Self, Weights]:
        """Undo `packed`, and return the dequantised weights too."""

        def numbers(suffix: str) -> dict[str, np.float32]:
            return {n.removesuffix(suffix): a[0] for n, a in arrays.items() if n.endswith(suffix)}

        matrices = {name: Int8Matrix(arrays[name], s) for name, s in numbers(_SCALE).items()}
        alphas = {name: float(alpha) for name, alpha in numbers(_ALPHA).items()}
        weights = {n: a for n, a in arrays.items() if not n.endswith((_SCALE, _ALPHA))}
        return cls(matrices, alphas, shortlist), weights | dequantized(matrices)


def quantized(weights: Weights) -> dict[str, Int8Matrix]:
    return {name: Int8Matrix.of(array) for name, array in weights.items() if array.ndim == 2}


def dequantized(matrices: dict[str, Int8Matrix]) -> Weights:
    return {name: matrix.dequantized() for name, matrix in matrices.items()}
