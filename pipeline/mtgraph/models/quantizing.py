"""Turns a trained native model into the 8-bit one that ships."""

import dataclasses
from collections.abc import Iterator, Sequence

import numpy as np

from mtgraph.errors import DataError
from mtgraph.models import calibration
from mtgraph.models.copyable import with_copyable_pieces
from mtgraph.models.formats import int8_weights
from mtgraph.models.formats.int8_weights import Quantization
from mtgraph.models.formats.native_folder import StoredModel
from mtgraph.models.formats.shortlist import Shortlist
from mtgraph.models.networks.native import trainable
from mtgraph.models.padding import Ids

_BATCH_TOKENS = 1024  # Firefox's mini-batch-words

Pair = tuple[Ids, Ids]


def quantize(model: StoredModel, shortlist: Shortlist, pairs: Sequence[Pair]) -> StoredModel:
    """Round the matrices to 8 bits, and measure the alphas on these tokenised pairs."""
    if broken := [name for name, array in model.weights.items() if not np.isfinite(array).all()]:
        raise DataError(f"the model cannot be quantised: {broken[0]} is not finite")
    shortlist = with_copyable_pieces(shortlist, model.vocabularies)
    matrices = int8_weights.quantized(model.weights)
    rounded = dataclasses.replace(model, weights=model.weights | int8_weights.dequantized(matrices))
    alphas = calibration.alphas(trainable(rounded).network, _batches(pairs))
    return dataclasses.replace(rounded, quantization=Quantization(matrices, alphas, shortlist))


def _batches(pairs: Sequence[Pair]) -> Iterator[list[Pair]]:
    batch: list[Pair] = []
    for pair in sorted(pairs, key=lambda pair: len(pair[0])):
        if batch and (len(batch) + 1) * len(pair[0]) > _BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(pair)
    yield batch
