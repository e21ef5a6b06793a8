"""Makes a CTranslate2 model translate a source alike whether or not the caller ends it in `</s>`.

With `add_source_eos`, CTranslate2 appends `</s>` even to a source that has one, and the second
costs about 1 chrF. It has no option against that, so the encoder itself hides the second:

1. The embedding of `</s>` has a mark, in spare dimensions.
2. A small layer before the model's own copies the previous token's mark to each token, as a flag.
3. Every attention over the source gets one more term in its scores, which masks a flagged token.

The mark and the flag are each the difference of two dimensions. That is exactly zero in any other
token, also after a norm and in 8 bits.
"""

import math
from typing import Any

import numpy as np
from ctranslate2.specs.attention_spec import MultiHeadAttentionSpec
from ctranslate2.specs.transformer_spec import TransformerEncoderLayerSpec

from mtgraph.models.architecture import Architecture
from mtgraph.models.formats import spare_dimensions
from mtgraph.models.formats.spare_dimensions import Array, with_larger_heads, with_means, with_zeros
from mtgraph.models.tokenizers.vocabulary import EOS

# The numbers of added state dimensions, hidden units and dimensions of each head. Matrix products
# in 8 bits on a GPU need multiples of 4.
_SPARE, _UNITS, _PER_HEAD = 8, 8, 4
_MARK, _FLAG = slice(-4, -2), slice(-2, None)
_PAIR = np.array([1, -1], np.float32)
_LARGE = 100.0
_LEAST_FLAG = 0.05  # less is rounding, and is not renewed
# Attention scores by distance, from two or more tokens back to two or more ahead. The first token
# has no previous one, and takes its own mark.
_PREVIOUS_TOKEN = (0, 60, 30, 0, 0)


def apply(spec: Any, shape: Architecture) -> None:
    """Change a `TransformerSpec` whose weights are set, and not yet quantised."""
    spec.config.add_source_eos = True
    encoder, scale = spec.encoder, math.sqrt(shape.width)
    embeddings = with_zeros(encoder.embeddings[0].weight, _SPARE)
    embeddings[EOS, _MARK] = _PAIR * max(np.abs(embeddings[EOS]).max(), 2 / scale)
    encoder.embeddings[0].weight, encoder.scale_embeddings = embeddings, np.float32(scale)
    encoder.position_encodings.encodings = with_zeros(encoder.position_encodings.encodings, _SPARE)

    for layer in encoder.layer:
        attention = layer.self_attention
        reading, writing = attention.linear
        is_first = layer is encoder.layer[0]
        extended = spare_dimensions.reading_the_mean if is_first else with_zeros
        reading.weight = extended(reading.weight, _SPARE)
        layer.self_attention = _masking_flagged(attention, shape)
        _extend_output(writing, attention.layer_norm)
        _renew_flag(layer.ffn)
    for layer in spec.decoder.layer:
        reading = layer.attention.linear[1]
        reading.weight = with_zeros(reading.weight, _SPARE)
        layer.attention = _masking_flagged(layer.attention, shape)
    # CTranslate2 adds no positions if the first layer has relative ones, so an idle one leads.
    encoder.layer[:0] = [_small_layer(shape, sets_flag) for sets_flag in (False, True)]


def _masking_flagged(plain: Any, shape: Architecture) -> Any:
    """Give each head a dimension in which the query is constant and the key is minus the flag."""
    heads, size = shape.heads, shape.width // shape.heads
    larger = size + _PER_HEAD
    attention = MultiHeadAttentionSpec(head_dim=larger)
    attention.linear, attention.layer_norm = plain.linear, plain.layer_norm
    attention.queries_scale = np.float32(size**-0.5)
    *reading, writing = attention.linear
    for linear in reading:
        parts = len(linear.bias) // size
        linear.weight = with_larger_heads(linear.weight, parts, _PER_HEAD)
        linear.bias = with_larger_heads(linear.bias, parts, _PER_HEAD)
    writing.weight = with_larger_heads(writing.weight, heads, _PER_HEAD, axis=1)
    added = np.arange(heads) * larger + size
    reading[0].bias[added] = _LARGE
    # The keys come just before the values, which end the last matrix.
    reading[-1].weight[added - 2 * heads * larger, _FLAG] = -10 * _PAIR
    return attention


def _renew_flag(block: Any) -> None:
    """Each norm shrinks the flag, so a hidden unit makes it large again."""
    up, down = block.linear_0, block.linear_1
    up.weight = with_zeros(with_zeros(up.weight, _SPARE), _UNITS, axis=0)
    up.bias, down.weight = with_zeros(up.bias, _UNITS), with_zeros(down.weight, _UNITS)
    _extend_output(down, block.layer_norm)
    up.weight[-1, _FLAG], up.bias[-1] = _LARGE * _PAIR, -_LARGE * _LEAST_FLAG
    down.weight[_FLAG, -1] = _PAIR


def _extend_output(linear: Any, norm: Any) -> None:
    linear.weight, linear.bias = with_means(linear.weight, _SPARE), with_means(linear.bias, _SPARE)
    norm.gamma, norm.beta = spare_dimensions.norm(norm.gamma, norm.beta, _SPARE)
    norm.gamma[_FLAG] = 1


def _small_layer(shape: Architecture, sets_flag: bool) -> Any:
    """Return a layer that passes its input on."""
    width, inner = shape.width + _SPARE, shape.heads * _PER_HEAD
    layer = TransformerEncoderLayerSpec(relative_position=sets_flag, head_dim=_PER_HEAD)
    attention, ffn = layer.self_attention, layer.ffn
    reading, writing = attention.linear
    reading.weight, reading.bias = _zeros(3 * inner, width), _zeros(3 * inner)
    ffn.linear_0.weight, ffn.linear_0.bias = _zeros(_UNITS, width), _zeros(_UNITS)
    writing.weight, ffn.linear_1.weight = _zeros(width, inner), _zeros(width, _UNITS)
    writing.bias = ffn.linear_1.bias = spare_dimensions.constant(shape.width, _SPARE)
    passing = spare_dimensions.passing_scale(shape.width, _SPARE, is_last=False)
    for norm in (attention.layer_norm, ffn.layer_norm):
        norm.gamma, norm.beta = passing, _zeros(width)
    if sets_flag:
        attention.queries_scale = np.float32(1)
        attention.relative_position_keys = _zeros(len(_PREVIOUS_TOKEN), _PER_HEAD)
        attention.relative_position_values = attention.relative_position_keys.copy()
        attention.relative_position_keys[:, 0] = _PREVIOUS_TOKEN
        reading.bias[0] = 1  # the first head's query
        reading.weight[2 * inner, _MARK] = _PAIR  # and its value
        writing.weight[_FLAG, 0] = 10 * _PAIR
        ffn.layer_norm.gamma = spare_dimensions.passing_scale(shape.width, _SPARE, is_last=True)
        ffn.layer_norm.gamma[_FLAG] = passing[_FLAG]
    return layer


def _zeros(*shape: int) -> Array:
    return np.zeros(shape, np.float32)
