"""Quantises the weights of a CTranslate2 model so that no CPU overflows on them.

CTranslate2's own `int8` scales weights to ±127. On a CPU without VNNI, its matrix product adds two
products of such a weight and an activation of up to 255 in 16 bits, which saturate, and the
translations go wrong without an error (oneDNN, "Nuances of int8 Computations").
"""

from typing import Any

import numpy as np
from ctranslate2.specs.model_spec import visit_spec

_LARGEST_WEIGHT = 64  # 2 * 255 * 64 is less than 2 ** 15


def quantize(model_spec: Any) -> None:
    """Replace each matrix by `int8` values and a scale for each row. Call it before `validate`."""

    def quantize_weight(layer: Any, path: str, value: Any) -> None:
        if path.rpartition("/")[2] == "weight" and hasattr(layer, "weight_scale"):
            matrix = np.asarray(value.detach() if hasattr(value, "detach") else value, np.float32)
            layer.weight_scale = _LARGEST_WEIGHT / np.abs(matrix).max(axis=1, initial=1e-30)
            layer.weight = np.rint(matrix * layer.weight_scale[:, None]).astype(np.int8)

    visit_spec(model_spec, quantize_weight)


def optimize(model_spec: Any) -> None:
    """Store equal arrays once, but keep each matrix's scales: the loader finds no shared ones."""
    scales = []

    def collect(layer: Any, path: str, value: Any) -> None:
        if path.endswith("/weight_scale"):
            scales.append((layer, value))

    visit_spec(model_spec, collect)
    model_spec.optimize()
    for layer, scale in scales:
        if not isinstance(layer.weight, str):  # which names the matrix that it shares
            layer.weight_scale = scale
