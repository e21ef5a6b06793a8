"""Implements the native transformer. It computes what Marian's does, so they can share weights.

Shapes: B sentences, S source positions, T target positions, D width, H heads.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mtgraph.models.architecture import (
    LAYER_NORM_EPSILON,
    Architecture,
    position_encodings,
)
from mtgraph.models.networks.base import Network
from mtgraph.models.networks.dropout import Dropout
from mtgraph.models.tokenizers.vocabulary import EOS

KeysValues = tuple[Tensor, Tensor]  # each (B, H, positions, D / H)


class Attention(nn.Module):
    """Multi-head attention, with its residual connection and layer norm."""

    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(width, width)
        self.value = nn.Linear(width, width)
        self.output = nn.Linear(width, width)
        self.dropout = Dropout(dropout)
        self.norm = nn.LayerNorm(width, LAYER_NORM_EPSILON)

    def keys_values(self, attended: Tensor) -> KeysValues:
        return self._split(self.key(attended)), self._split(self.value(attended))

    def forward(
        self, x: Tensor, attended: KeysValues, mask: Tensor | None = None, causal: bool = False
    ) -> Tensor:
        queries = self._split(self.query(x))
        mixed = F.scaled_dot_product_attention(queries, *attended, mask, is_causal=causal)
        result: Tensor = self.norm(x + self.dropout(self.output(mixed.transpose(1, 2).flatten(2))))
        return result

    def _split(self, x: Tensor) -> Tensor:
        return x.view(*x.shape[:2], self.heads, -1).transpose(1, 2)


class FeedForward(nn.Module):
    def __init__(self, width: int, inner: int, dropout: float) -> None:
        super().__init__()
        self.up = nn.Linear(width, inner)
        self.down = nn.Linear(inner, width)
        self.dropout = Dropout(dropout)
        self.norm = nn.LayerNorm(width, LAYER_NORM_EPSILON)

    def forward(self, x: Tensor) -> Tensor:
        inner = self.up(x.flatten(0, 1)).relu_()
        result: Tensor = self.norm(x + self.dropout(self.down(inner).view_as(x)))
        return result


class EncoderLayer(nn.Module):
    def __init__(self, shape: Architecture, dropout: float) -> None:
        super().__init__()
        self.attention = Attention(shape.width, shape.heads, dropout)
        self.feed_forward = FeedForward(shape.width, shape.feed_forward, dropout)


class DecoderLayer(EncoderLayer):
    def __init__(self, shape: Architecture, dropout: float) -> None:
        super().__init__(shape, dropout)
        self.context = Attention(shape.width, shape.heads, dropout)


@dataclass
class DecoderState:
    """The keys and values of the source and of earlier positions, for each decoder layer."""

    source_mask: Tensor  # (B, 1, 1, S)
    source: list[KeysValues]
    past: list[KeysValues]

    @property
    def position(self) -> int:
        return self.past[0][0].shape[2] if self.past else 0

    def select(self, rows: Tensor) -> "DecoderState":
        source, past = ([(k[rows], v[rows]) for k, v in part] for part in (self.source, self.past))
        return DecoderState(self.source_mask[rows], source, past)


class Transformer(Network):
    eos = EOS
    positions: Tensor

    def __init__(self, shape: Architecture, dropout: float = 0.0) -> None:
        super().__init__()
        self.shape = shape
        self.embedding = nn.Embedding(shape.vocabulary, shape.width)
        self.source_embedding = None
        if shape.source_vocabulary:
            self.source_embedding = nn.Embedding(shape.source_vocabulary, shape.width)
        self.output_bias = nn.Parameter(torch.zeros(shape.vocabulary))
        self.dropout = Dropout(dropout)
        self._encoder = [EncoderLayer(shape, dropout) for _ in range(shape.encoder_layers)]
        self._decoder = [DecoderLayer(shape, dropout) for _ in range(shape.decoder_layers)]
        self.encoder = nn.ModuleList(self._encoder)
        self.decoder = nn.ModuleList(self._decoder)
        table = torch.from_numpy(position_encodings(shape.width))
        self.register_buffer("positions", table, persistent=False)

        for embedding in filter(None, [self.embedding, self.source_embedding]):
            nn.init.normal_(embedding.weight, std=shape.width**-0.5)
        for linear in (module for module in self.modules() if isinstance(module, nn.Linear)):
            nn.init.xavier_uniform_(linear.weight, gain=0.5)
            nn.init.zeros_(linear.bias)

    def encode(self, source: Tensor, mask: Tensor) -> DecoderState:
        mask = mask[:, None, None, :]
        x = self._with_positions((self.source_embedding or self.embedding)(source), start=0)
        for layer in self._encoder:
            x = layer.feed_forward(layer.attention(x, layer.attention.keys_values(x), mask))
        return DecoderState(mask, [layer.context.keys_values(x) for layer in self._decoder], [])

    def decode(self, state: DecoderState, target: Tensor) -> Tensor:
        # Marian has no start token: the first position sees a zero vector.
        previous = F.pad(self.embedding(target[:, :-1]), (0, 0, 1, 0))
        x = self._with_positions(previous, start=0)
        for layer, source in zip(self._decoder, state.source, strict=True):
            x = layer.attention(x, layer.attention.keys_values(x), causal=True)
            x = layer.feed_forward(layer.context(x, source, state.source_mask))
        return x

    def decode_next(self, state: DecoderState, previous: Tensor | None) -> Tensor:
        if previous is None:
            embedded = self.positions.new_zeros(len(state.source_mask), 1, self.shape.width)
        else:
            embedded = self.embedding(previous[:, None])
        x = self._with_positions(embedded, start=state.position)
        past = []
        for index, (layer, source) in enumerate(zip(self._decoder, state.source, strict=True)):
            keys, values = layer.attention.keys_values(x)
            if state.past:
                keys = torch.cat([state.past[index][0], keys], dim=2)
                values = torch.cat([state.past[index][1], values], dim=2)
            past.append((keys, values))
            x = layer.attention(x, (keys, values))
            x = layer.feed_forward(layer.context(x, source, state.source_mask))
        state.past = past
        return x[:, 0]

    def output_layer(self) -> tuple[Tensor, Tensor]:
        return self.embedding.weight, self.output_bias

    def stacks(self) -> tuple[Sequence[nn.Module], Sequence[nn.Module]]:
        return self._encoder, self._decoder

    def _with_positions(self, embedded: Tensor, start: int) -> Tensor:
        positions = self.positions[start : start + embedded.shape[1]]
        result: Tensor = self.dropout(embedded * math.sqrt(self.shape.width) + positions)
        return result
