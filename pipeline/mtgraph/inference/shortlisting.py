"""Restricts a network's output layer to what the shortlist allows for one batch of sources."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from torch import Tensor, nn

from mtgraph.models import device
from mtgraph.models.formats.shortlist import Shortlist
from mtgraph.models.networks.base import Network, State


class Shortlisted(Network):
    """A view of a network whose target ids are positions in `allowed`."""

    def __init__(self, network: Network, shortlist: Shortlist, sources: list[list[int]]) -> None:
        super().__init__()
        weight, bias = network.output_layer()
        always = [network.eos, *range(min(shortlist.first, len(weight)))]
        listed = map(shortlist.targets, set().union(*sources))
        self.allowed: list[int] = np.unique(np.concatenate([always, *listed])).tolist()
        self.eos = self.allowed.index(network.eos)
        self._network = network
        self._ids = device.send(self.allowed, network.device)
        self._output = (
            weight[self._ids].detach(),
            bias if bias is None else bias[self._ids].detach(),
        )

    def encode(self, source: Tensor, mask: Tensor) -> State:
        return self._network.encode(source, mask)

    def decode(self, state: Any, target: Tensor) -> Tensor:
        return self._network.decode(state, self._ids[target])

    def decode_next(self, state: Any, previous: Tensor | None) -> Tensor:
        return self._network.decode_next(state, None if previous is None else self._ids[previous])

    def output_layer(self) -> tuple[Tensor, Tensor | None]:
        return self._output

    def stacks(self) -> tuple[Sequence[nn.Module], Sequence[nn.Module]]:
        return self._network.stacks()
