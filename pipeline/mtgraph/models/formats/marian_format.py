"""Reads and writes Marian's `.npz`, which holds the weights and Marian's configuration."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import yaml
from numpy.typing import NDArray

from mtgraph.config.sections.teacher import DecoderKind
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
    "tied-embeddings-src": False,
    "right-left": False,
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
_DECODERS: dict[DecoderKind, dict[str, Any]] = {
    "self-attention": {"transformer-decoder-autoreg": "self-attention"},
    "ssru": {
        "transformer-decoder-autoreg": "rnn",
        "dec-cell": "ssru",
        "layer-normalization": False,
    },
}
_ATTENTION = {"query": "q", "key": "k", "value": "v", "output": "o"}
# A block's name here and in Marian, the same for its linear layers, and Marian's for its norm.
_SELF_ATTENTION = "attention", "self", _ATTENTION, "Wo"
_SSRU = "recurrence", "rnn", {"input": "", "forget": "f"}, "ffn"
_CONTEXT = "context", "context", _ATTENTION, "Wo"
_FEED_FORWARD = "feed_forward", "ffn", {"up": "1", "down": "2"}, "ffn"


def options_of(shape: Architecture) -> dict[str, Any]:
    sizes = {option: getattr(shape, field) for field, option in _SIZES.items()}
    vocabularies = {
        "dim-vocabs": [shape.source_vocabulary or shape.vocabulary, shape.vocabulary],
        "tied-embeddings": True,
        "tied-embeddings-all": not shape.source_vocabulary,
    }
    return _FIXED | _DECODERS[shape.decoder] | sizes | vocabularies


def architecture_of(options: dict[str, Any]) -> Architecture:
    """Return the architecture that Marian's options describe, or refuse an unsupported one."""
    same_decoder = {"transformer-decoder-dim-ffn": 0, "transformer-decoder-ffn-depth": 0}
    is_recurrent = options.get("transformer-decoder-autoreg") == "rnn"
    decoder: DecoderKind = "ssru" if is_recurrent else "self-attention"
    tied = {} if options["tied-embeddings-all"] else {"tied-embeddings": True}
    for option, value in (_FIXED | _DECODERS[decoder] | same_decoder | tied).items():
        if options.get(option, value) != value:
            raise DataError(
                f"Marian's {option} is {options[option]!r}, but mtgraph can tune, evaluate and "
                f"export only models with {value!r}"
            )
    sizes = {field: options[option] for field, option in _SIZES.items()}
    source, target = options["dim-vocabs"]
    own = None if options["tied-embeddings-all"] else source
    return Architecture(vocabulary=target, source_vocabulary=own, decoder=decoder, **sizes)


def configuration_item(options: dict[str, Any]) -> dict[str, NDArray[np.int8]]:
    """Return the array in which a model's file holds its options, under its name."""
    return {_CONFIGURATION: np.frombuffer(yaml.safe_dump(options).encode() + b"\0", np.int8)}


def write(shape: Architecture, weights: Weights, path: Path) -> None:
    arrays: dict[str, Any] = {
        theirs: weights[ours] for ours, theirs in embedding_names(shape).items()
    }
    for ours, theirs in layer_names(shape):
        arrays[theirs] = np.ascontiguousarray(np.atleast_2d(weights[ours].T))
    arrays |= configuration_item(options_of(shape))
    np.savez(path, **arrays)


def read(path: Path) -> tuple[Architecture, Weights]:
    try:
        with np.load(path, allow_pickle=False) as arrays:
            return from_arrays(arrays)
    except (KeyError, ValueError, EOFError, TypeError, BadZipFile, yaml.YAMLError) as error:
        raise DataError(f"the .npz is not a whole Marian model: {error}") from None


def from_arrays(arrays: Mapping[str, NDArray[Any]]) -> tuple[Architecture, Weights]:
    """Return the model that arrays with Marian's names and layout hold."""
    options = yaml.safe_load(arrays[_CONFIGURATION].tobytes().partition(b"\0")[0])
    shape = architecture_of(dict(options))
    weights = {ours: arrays[theirs] for ours, theirs in embedding_names(shape).items()}
    for ours, theirs in layer_names(shape):
        weights[ours] = arrays[theirs].T.squeeze()
    return shape, {name: np.ascontiguousarray(w, np.float32) for name, w in weights.items()}


def embedding_names(shape: Architecture) -> dict[str, str]:
    if shape.source_vocabulary:
        return {"embedding.weight": "decoder_Wemb", "source_embedding.weight": "encoder_Wemb"}
    return {"embedding.weight": "Wemb"}


def layer_names(shape: Architecture) -> Iterator[tuple[str, str]]:
    """Yield each weight's name here and in Marian, whose arrays are transposed and 2-D."""
    yield "output_bias", "decoder_ff_logit_out_b"
    for stack, depth in (("encoder", shape.encoder_layers), ("decoder", shape.decoder_layers)):
        own = _SSRU if stack == "decoder" and shape.decoder == "ssru" else _SELF_ATTENTION
        blocks = [own, *([_CONTEXT] if stack == "decoder" else []), _FEED_FORWARD]
        for index in range(depth):
            for our_block, their_block, linears, norm in blocks:
                ours, theirs = f"{stack}.{index}.{our_block}", f"{stack}_l{index + 1}_{their_block}"
                for linear, suffix in linears.items():
                    yield f"{ours}.{linear}.weight", f"{theirs}_W{suffix}"
                    if suffix:  # The SSRU's input has no bias.
                        yield f"{ours}.{linear}.bias", f"{theirs}_b{suffix}"
                yield f"{ours}.norm.weight", f"{theirs}_{norm}_ln_scale"
                yield f"{ours}.norm.bias", f"{theirs}_{norm}_ln_bias"
