"""Several native models with one vocabulary, whose log-probabilities are averaged."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from mtgraph.errors import UsageError
from mtgraph.models.networks import native
from mtgraph.models.networks.base import Network, State, TrainableModel

_ONLY_TRANSLATES = "an ensemble only translates; train or export one of its members"


@dataclass
class _States:
    members: list[State]

    def select(self, rows: Tensor) -> "_States":
        return _States([state.select(rows) for state in self.members])


class Ensemble(Network):
    """Its hidden state is those of its members, which have one width, side by side."""

    def __init__(self, members: list[Network]) -> None:
        super().__init__()
        self.eos, self._members, self.members = members[0].eos, members, nn.ModuleList(members)

    def encode(self, source: Tensor, mask: Tensor) -> _States:
        return _States([member.encode(source, mask) for member in self._members])

    def decode(self, state: _States, target: Tensor) -> Tensor:
        each = zip(self._members, state.members, strict=True)
        return torch.cat([member.decode(own, target) for member, own in each], dim=-1)

    def decode_next(self, state: _States, previous: Tensor | None) -> Tensor:
        each = zip(self._members, state.members, strict=True)
        return torch.cat([member.decode_next(own, previous) for member, own in each], dim=-1)

    def logits(self, hidden: Tensor) -> Tensor:
        each = zip(self._members, hidden.chunk(len(self._members), dim=-1), strict=True)
        # Each member's log-probabilities differ from its logits by a constant, which cancels out.
        return torch.stack([member.logits(own) for member, own in each]).mean(dim=0)

    def output_layer(self) -> tuple[Tensor, Tensor | None]:
        raise UsageError(_ONLY_TRANSLATES)

    def stacks(self) -> tuple[Sequence[nn.Module], Sequence[nn.Module]]:
        raise UsageError(_ONLY_TRANSLATES)


def load(folder: Path) -> TrainableModel:
    members = [native.load(member) for member in sorted((folder / "members").iterdir())]

    def save(_: Path) -> None:
        raise UsageError(_ONLY_TRANSLATES)

    return TrainableModel(Ensemble([each.network for each in members]), members[0].tokenizers, save)
