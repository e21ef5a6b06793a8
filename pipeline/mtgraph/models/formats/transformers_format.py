"""Writes a native model as the `MarianMTModel` of transformers, which is not needed for that.

That class wants a padding token as the last row of each matrix, and starts the decoder from it.
"""

from pathlib import Path

import numpy as np
import safetensors.numpy

from mtgraph.models.architecture import MAX_POSITIONS, Weights, position_encodings
from mtgraph.models.formats import generation_defaults, json_file
from mtgraph.models.formats.native_folder import WEIGHTS, StoredModel
from mtgraph.models.tokenizers.vocabulary import EOS, UNK, Vocabulary

_PAD = "<pad>"
_NEVER = -1e4
_PROJECTIONS = {"query": "q_proj", "key": "k_proj", "value": "v_proj", "output": "out_proj"}
_LAYER_PARTS = {
    **{f"attention.{ours}": f"self_attn.{theirs}" for ours, theirs in _PROJECTIONS.items()},
    **{f"context.{ours}": f"encoder_attn.{theirs}" for ours, theirs in _PROJECTIONS.items()},
    "attention.norm": "self_attn_layer_norm",
    "context.norm": "encoder_attn_layer_norm",
    "feed_forward.up": "fc1",
    "feed_forward.down": "fc2",
    "feed_forward.norm": "final_layer_norm",
}


def write(model: StoredModel, folder: Path) -> None:
    shape, pieces = model.architecture, model.vocabularies
    shape.require_self_attention("transformers")
    # There is one padding id for both sides, so split vocabularies are filled up to one size.
    pad = max(len(pieces.src), len(pieces.trg))
    tokens = {"eos_token_id": EOS, "pad_token_id": pad, "decoder_start_token_id": pad}
    documents = {
        "config.json": {
            "model_type": "marian",
            "architectures": ["MarianMTModel"],
            "vocab_size": pad + 1,
            "decoder_vocab_size": pad + 1,
            "share_encoder_decoder_embeddings": not pieces.are_split,
            "d_model": shape.width,
            "encoder_layers": shape.encoder_layers,
            "decoder_layers": shape.decoder_layers,
            "encoder_attention_heads": shape.heads,
            "decoder_attention_heads": shape.heads,
            "encoder_ffn_dim": shape.feed_forward,
            "decoder_ffn_dim": shape.feed_forward,
            "activation_function": "relu",
            "scale_embedding": True,
            "max_position_embeddings": MAX_POSITIONS,
            **tokens,
        },
        "tokenizer_config.json": {
            "tokenizer_class": "MarianTokenizer",
            "source_lang": model.src,
            "target_lang": model.trg,
            "separate_vocabs": pieces.are_split,
            "clean_up_tokenization_spaces": False,
        },
        "vocab.json": _ids(pieces.src, pad),
        **({"target_vocab.json": _ids(pieces.trg, pad)} if pieces.are_split else {}),
    }
    for name, document in documents.items():
        json_file.write(folder / name, document)
    generation_defaults.write(folder, tokens, UNK)
    (folder / "source.spm").write_bytes(pieces.src.serialized)
    (folder / "target.spm").write_bytes(pieces.trg.serialized)
    (folder / WEIGHTS).write_bytes(safetensors.numpy.save(_renamed(model, pad), {"format": "pt"}))


def _ids(vocabulary: Vocabulary, pad: int) -> dict[str, int]:
    fillers = [f"<unused{index}>" for index in range(len(vocabulary), pad)]
    return {piece: id_ for id_, piece in enumerate([*vocabulary.pieces(), *fillers, _PAD])}


def _renamed(model: StoredModel, pad: int) -> Weights:
    weights = dict(model.weights)

    def filled(name: str, value: float = 0.0) -> np.ndarray:
        array = weights.pop(name)
        rows = np.full((pad + 1 - len(array), *array.shape[1:]), value, np.float32)
        return np.concatenate([array, rows])

    renamed = {"final_logits_bias": filled("output_bias", _NEVER)[None]}
    if model.vocabularies.are_split:
        renamed["model.encoder.embed_tokens.weight"] = filled("source_embedding.weight")
        renamed["model.decoder.embed_tokens.weight"] = filled("embedding.weight")
    else:
        renamed["model.shared.weight"] = filled("embedding.weight")
    positions = position_encodings(model.architecture.width)
    for stack in ("encoder", "decoder"):  # its own table has other frequencies
        renamed[f"model.{stack}.embed_positions.weight"] = positions
    for name, array in weights.items():
        stack, index, block, part, kind = name.split(".")
        renamed[f"model.{stack}.layers.{index}.{_LAYER_PARTS[f'{block}.{part}']}.{kind}"] = array
    return renamed
