"""What training and reinforcement learning need of an encoder-decoder, whoever made it.

Shapes: B sentences, S source positions, T target positions, D width, V vocabulary.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, Self

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mtgraph.models.architecture import Weights
from mtgraph.models.tokenizers.base import Tokenizers


class State(Protocol):
    """What the decoder attends to: the source, and its own past."""

    def select(self, rows: Tensor) -> Self:
        """Rows may repeat. The state that this is called on is spent."""


class Network(nn.Module, ABC):
    eos: int

    @abstractmethod
    def encode(self, source: Tensor, mask: Tensor) -> State:
        """`source` holds ids, (B, S), and `mask` is false at its padding."""

    @abstractmethod
    def decode(self, state: Any, target: Tensor) -> Tensor:
        """(B, T, D): for each position of `target`, the vector that predicts it."""

    @abstractmethod
    def decode_next(self, state: Any, previous: Tensor | None) -> Tensor:
        """(B, D): the vector that predicts what follows `previous`, (B,). Extends `state`."""

    @abstractmethod
    def output_layer(self) -> tuple[Tensor, Tensor | None]:
        """Its weight, (V, D), and its bias."""

    @abstractmethod
    def stacks(self) -> tuple[Sequence[nn.Module], Sequence[nn.Module]]:
        """The encoder's layers and the decoder's, from the bottom up."""

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def logits(self, hidden: Tensor) -> Tensor:
        return F.linear(hidden, *self.output_layer())

    def weights(self) -> Weights:
        return {name: w.detach().cpu().numpy().copy() for name, w in self.named_parameters()}

    @torch.no_grad()
    def set_weights(self, weights: Weights) -> None:
        for name, parameter in self.named_parameters():
            parameter.copy_(torch.tensor(weights[name]))


@dataclass(frozen=True)
class TrainableModel:
    network: Network
    tokenizers: Tokenizers
    save: Callable[[Path], None]  # writes a `model/` folder with the network's present weights


class Loader(Protocol):
    """Each module of `networks` has one, named `load`."""

    def __call__(self, folder: Path, dropout: float = 0.0) -> TrainableModel: ...
