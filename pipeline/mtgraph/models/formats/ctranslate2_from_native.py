from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import TransformerSpec

from mtgraph.models.architecture import LAYER_NORM_EPSILON, Weights, position_encodings
from mtgraph.models.formats.native_folder import StoredModel
from mtgraph.models.formats.quantization import optimize, quantize
from mtgraph.models.formats.shortlist import Shortlist
from mtgraph.models.tokenizers.vocabulary import Vocabularies


def convert(model: StoredModel, folder: Path, int8: bool = False) -> None:
    """Write the model for a caller that ends each source in `</s>`."""
    save(specification(model), model, folder, int8)


def specification(model: StoredModel) -> Any:
    shape, weights = model.architecture, model.weights
    shape.require_self_attention("CTranslate2")
    layers = (shape.encoder_layers, shape.decoder_layers)
    spec = TransformerSpec.from_config(layers, shape.heads, pre_norm=False)
    spec.config.layer_norm_epsilon = LAYER_NORM_EPSILON
    spec.config.bos_token = spec.config.decoder_start_token = spec.config.eos_token
    spec.decoder.start_from_zero_embedding = True

    target = weights["embedding.weight"]
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = target
    spec.encoder.embeddings[0].weight = weights.get("source_embedding.weight", target)
    spec.decoder.projection.bias = weights["output_bias"]
    for name, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        stack.position_encodings.encodings = position_encodings(shape.width)
        for index, layer in enumerate(stack.layer):
            _set_layer(layer, weights, f"{name}.{index}")

    spec.register_source_vocabulary(model.vocabularies.src.pieces())
    spec.register_target_vocabulary(model.vocabularies.trg.pieces())
    return spec


def save(spec: Any, model: StoredModel, folder: Path, int8: bool) -> None:
    if int8:
        quantize(spec)
    spec.validate()
    optimize(spec)
    spec.save(str(folder))
    if model.quantization:
        _write_vocabulary_map(model.quantization.shortlist, model.vocabularies, folder / "vmap.txt")


def _write_vocabulary_map(shortlist: Shortlist, vocabularies: Vocabularies, path: Path) -> None:
    """Write each source piece with its targets. Those of the empty source are always allowed."""
    targets = np.array(vocabularies.trg.pieces(), dtype=object)
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(f"\t{' '.join(targets[: shortlist.first])}\n")
        for id_, piece in enumerate(vocabularies.src.pieces()):
            file.write(f"{piece}\t{' '.join(targets[shortlist.targets(id_)])}\n")


def _set_layer(layer: Any, weights: Weights, prefix: str) -> None:
    def set_block(spec: Any, block: str, linears: list[Any], fused: list[list[str]]) -> None:
        for linear, names in zip(linears, fused, strict=True):
            for part in ("weight", "bias"):
                stacked = [weights[f"{prefix}.{block}.{name}.{part}"] for name in names]
                setattr(linear, part, np.concatenate(stacked))
        spec.layer_norm.gamma = weights[f"{prefix}.{block}.norm.weight"]
        spec.layer_norm.beta = weights[f"{prefix}.{block}.norm.bias"]

    own, ffn = layer.self_attention, layer.ffn
    set_block(own, "attention", own.linear, [["query", "key", "value"], ["output"]])
    set_block(ffn, "feed_forward", [ffn.linear_0, ffn.linear_1], [["up"], ["down"]])
    if context := getattr(layer, "attention", None):
        set_block(context, "context", context.linear, [["query"], ["key", "value"], ["output"]])
