"""Reads and writes Marian's `.npz`, which holds the weights and Marian's configuration."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import yaml

from mtgraph.errors import DataError
from mtgraph.models.architecture import Architecture, Weights

_CONFIGURATION = "special:model.yml"
_SIZES = {
    "encoder_layers": "enc-depth",
    "decoder_layers": "dec-depth",
    "width": "dim-emb",
    "feed_forward": "transformer-dim-ffn",
    "heads": "transformer-heads",
}
# What makes Marian's transformer the one in `networks/transformer.py`.
_FIXED = {
    "type": "transformer",
    "tied-embeddings": True,
    "tied-embeddings-src": False,
    "right-left": False,
    "transformer-decoder-autoreg": "self-attention",
    "transformer-ffn-activation": "relu",
    "transformer-ffn-depth": 2,
    "transformer-no-projection": False,
    "transformer-preprocess": "",
    "transformer-postprocess": "dan",
    "transformer-postprocess-emb": "d",
    "transformer-postprocess-top": "",
    "transformer-tied-layers": [],
    "transformer-train-position-embeddings": False,
}
_ATTENTION = {"query": "q", "key": "k", "value": "v", "output": "o"}


def options_of(shape: Architecture) -> dict[str, Any]:
    sizes = {option: getattr(shape, field) for field, option in _SIZES.items()}
    vocabularies = {
        "dim-vocabs": [shape.source_vocabulary or shape.vocabulary, shape.vocabulary],
        "tied-embeddings-all": not shape.source_vocabulary,
    }
    return _FIXED | sizes | vocabularies


def architecture_of(options: dict[str, Any]) -> Architecture:
    """Return the architecture that Marian's options describe, or refuse an unsupported one."""
    same_decoder = {"transformer-decoder-dim-ffn": 0, "transformer-decoder-ffn-depth": 0}
    for option, value in (_FIXED | same_decoder).items():
        if options.get(option, value) != value:
            raise DataError(
                f"Marian's {option} is {options[option]!r}, but mtgraph can tune, evaluate and "
                f"export only models with {value!r}"
            )
    sizes = {field: options[option] for field, option in _SIZES.items()}
    source, target = options["dim-vocabs"]
    own = None if options["tied-embeddings-all"] else source
    return Architecture(vocabulary=target, source_vocabulary=own, **sizes)


def write(shape: Architecture, weights: Weights, path: Path) -> None:
    arrays: dict[str, Any] = {theirs: weights[ours] for ours, theirs in _embeddings(shape).items()}
    for ours, theirs in _names(shape):
        arrays[theirs] = np.ascontiguousarray(np.atleast_2d(weights[ours].T))
    text = yaml.safe_dump(options_of(shape)).encode() + b"\0"
    arrays[_CONFIGURATION] = np.frombuffer(text, np.int8)
    np.savez(path, **arrays)


def read(path: Path) -> tuple[Architecture, Weights]:
    try:
        with np.load(path, allow_pickle=False) as arrays:
            options = yaml.safe_load(arrays[_CONFIGURATION].tobytes().rstrip(b"\0"))
            shape = architecture_of(options)
            weights = {ours: arrays[theirs] for ours, theirs in _embeddings(shape).items()}
            for ours, theirs in _names(shape):
                weights[ours] = arrays[theirs].T.squeeze()
    except (KeyError, ValueError, EOFError, TypeError, BadZipFile, yaml.YAMLError) as error:
        raise DataError(f"the .npz is not a whole Marian model: {error}") from None
    return shape, {name: np.ascontiguousarray(w, np.float32) for name, w in weights.items()}


def _embeddings(shape: Architecture) -> dict[str, str]:
    if shape.source_vocabulary:
        return {"embedding.weight": "decoder_Wemb", "source_embedding.weight": "encoder_Wemb"}
    return {"embedding.weight": "Wemb"}


def _names(shape: Architecture) -> Iterator[tuple[str, str]]:
    """Yield each weight's name here and in Marian, whose arrays are transposed and 2-D."""
    yield "output_bias", "decoder_ff_logit_out_b"
    for stack, depth in (("encoder", shape.encoder_layers), ("decoder", shape.decoder_layers)):
        blocks = [
            ("attention", "self", _ATTENTION, "Wo"),
            *([("context", "context", _ATTENTION, "Wo")] if stack == "decoder" else []),
            ("feed_forward", "ffn", {"up": "1", "down": "2"}, "ffn"),
        ]
        for index in range(depth):
            for our_block, their_block, linears, norm in blocks:
                ours, theirs = f"{stack}.{index}.{our_block}", f"{stack}_l{index + 1}_{their_block}"
                for linear, suffix in linears.items():
                    yield f"{ours}.{linear}.weight", f"{theirs}_W{suffix}"
                    yield f"{ours}.{linear}.bias", f"{theirs}_b{suffix}"
                yield f"{ours}.norm.weight", f"{theirs}_{norm}_ln_scale"
                yield f"{ours}.norm.bias", f"{theirs}_{norm}_ln_bias"
