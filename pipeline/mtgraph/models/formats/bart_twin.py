"""Gives a `MarianMTModel` with its own table of positions a twin that `save_pretrained` keeps.

That class never saves its table, and rebuilds it with other frequencies than Marian's. BART has
the same layers and interface, and its table is an ordinary weight. It also normalises its
embeddings, so the twin has spare dimensions with which that norm passes its input on.

The folder holds both. `config.json` is BART's, so the `Auto` classes load the twin. The Marian
classes look in it for a section of their own type, which names the file with their weights.
"""

import math
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from mtgraph.models.architecture import Weights
from mtgraph.models.formats import json_file, spare_dimensions
from mtgraph.models.formats.native_folder import WEIGHTS
from mtgraph.models.formats.spare_dimensions import with_larger_heads, with_means, with_zeros

SECTION = "marian"
_MARIAN_WEIGHTS = "marian.safetensors"
_CONFIG = "config.json"
_POSITIONS = "model.encoder.embed_positions.weight"
_STACKS = ("encoder", "decoder")
_FIRST_POSITION = 2  # BART's row for it


def is_needed(folder: Path) -> bool:
    """Tell whether this is a `MarianMTModel` whose positions are not transformers' own."""
    is_marian = json_file.read(folder / _CONFIG)["model_type"] == "marian"
    if not (is_marian and (folder / WEIGHTS).exists()):
        return False
    with safetensors.safe_open(folder / WEIGHTS, "numpy") as file:
        names = file.keys()
        if _POSITIONS not in names or file.get_slice(_POSITIONS).get_dtype() != "F32":
            return False
        table = file.get_tensor(_POSITIONS)
    half = table.shape[1] // 2
    sines = np.sin(np.outer(np.arange(len(table)), 1e4 ** -(np.arange(half) / half)))
    return not np.allclose(table[:, :half], sines, atol=0.01)


def add(folder: Path) -> None:
    marian = json_file.read(folder / _CONFIG)
    width, heads = marian["d_model"], marian["encoder_attention_heads"]
    spare = heads * math.ceil(spare_dimensions.LEAST / heads)
    weights = safetensors.numpy.load_file((folder / WEIGHTS).rename(folder / _MARIAN_WEIGHTS))
    twin = _embeddings(weights, marian, spare) | {
        name: array
        for block in {name.rpartition(".")[0] for name in weights if ".layers." in name}
        for name, array in _block(weights, block, heads, spare).items()
    }
    twin = {name: np.ascontiguousarray(array, np.float32) for name, array in twin.items()}
    (folder / WEIGHTS).write_bytes(safetensors.numpy.save(twin, {"format": "pt"}))
    changes = {
        "model_type": "bart",
        "architectures": ["BartForConditionalGeneration"],
        "d_model": width + spare,
        "tie_word_embeddings": marian.get("share_encoder_decoder_embeddings", True),
        "bos_token_id": None,
        "forced_eos_token_id": marian["eos_token_id"],
        "normalize_before": False,  # for CTranslate2's converter, as is the `bos_token`
        SECTION: marian | {"transformers_weights": _MARIAN_WEIGHTS},
    }
    json_file.write(folder / _CONFIG, marian | changes)
    json_file.update(folder / "tokenizer_config.json", bos_token="</s>")


def remove(folder: Path) -> None:
    """Leave only the `MarianMTModel`, if the folder holds both."""
    marian = json_file.read(folder / _CONFIG).get(SECTION)
    if isinstance(marian, dict) and (folder / _MARIAN_WEIGHTS).exists():
        (folder / _MARIAN_WEIGHTS).replace(folder / WEIGHTS)
        marian.pop("transformers_weights", None)
        json_file.write(folder / _CONFIG, marian)


def _embeddings(weights: Weights, marian: dict[str, Any], spare: int) -> Weights:
    width = marian["d_model"]
    # BART scales embeddings by the root of its own width. The positions follow, and the norm
    # scales both back.
    growth = math.sqrt((width + spare) / width) if marian["scale_embedding"] else 1
    twin = {"final_logits_bias": weights["final_logits_bias"]}
    if (shared := weights.get("model.shared.weight")) is not None:
        twin["model.shared.weight"] = with_zeros(shared, spare)
    else:  # BART ties either all of these or none.
        source, target = (weights[f"model.{stack}.embed_tokens.weight"] for stack in _STACKS)
        twin["model.encoder.embed_tokens.weight"] = with_zeros(source, spare)
        for name in ("model.shared", "model.decoder.embed_tokens", "lm_head"):
            twin[f"{name}.weight"] = with_zeros(target, spare)
    for stack in (f"model.{name}" for name in _STACKS):
        table = with_zeros(weights[f"{stack}.embed_positions.weight"] * growth, spare)
        table = np.pad(table, [(_FIRST_POSITION, 0), (0, 0)])
        twin[f"{stack}.embed_positions.weight"] = table + spare_dimensions.constant(width, spare)
        scale = spare_dimensions.passing_scale(width, spare, is_last=True) / growth
        twin[f"{stack}.layernorm_embedding.weight"] = scale
        twin[f"{stack}.layernorm_embedding.bias"] = np.zeros_like(scale)
    return twin


def _block(weights: Weights, block: str, heads: int, spare: int) -> Weights:
    """Return the weight and the bias of one norm or linear layer."""
    weight, bias = weights[f"{block}.weight"], weights[f"{block}.bias"]
    kind, per_head = block.rpartition(".")[2], spare // heads
    if kind.endswith("layer_norm"):
        weight, bias = spare_dimensions.norm(weight, bias, spare)
    elif kind == "fc1":
        weight = with_zeros(weight, spare)
    elif kind in ("fc2", "out_proj"):
        if kind == "out_proj":
            weight = with_larger_heads(weight, heads, per_head, axis=1)
        weight, bias = with_means(weight, spare), with_means(bias, spare)
    else:
        # Attention divides by the root of a head's size.
        factor = math.sqrt(1 + spare / len(bias)) if kind == "q_proj" else 1
        is_first = ".layers.0.self_attn." in block
        extended = spare_dimensions.reading_the_mean if is_first else with_zeros
        weight = with_larger_heads(extended(weight * factor, spare), heads, per_head)
        bias = with_larger_heads(bias * factor, heads, per_head)
    return {f"{block}.weight": weight, f"{block}.bias": bias}
