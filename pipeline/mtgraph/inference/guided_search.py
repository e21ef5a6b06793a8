"""Implements a beam search that follows the translation of a near match.

At each position, the model's own distribution is mixed with the token that comes next in the
match. That token's share grows with the number of tokens before it that agree with the match. It
shrinks by how much less likely the model finds the token for the new source than for the match's
own. So the search leaves the match where the two sources differ, and returns to it afterwards.

Shapes: B hypotheses, M positions of the match's translation, V vocabulary.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mtgraph.inference import beam_search
from mtgraph.models.networks.base import Network, State
from mtgraph.models.padding import Padded

_AGREEMENT_AT_THE_START = 2  # in tokens
_SENTENCES_AT_ONCE = 32


class Guidance(NamedTuple):
    source: list[int]
    match_source: list[int]
    match_target: list[int]


@torch.no_grad()
def search(network: Network, sentences: Sequence[Guidance], width: int) -> list[list[int]]:
    """Return the best translation of each source, without the end of the sentence."""
    order = sorted(range(len(sentences)), key=lambda index: len(sentences[index].source))
    found: dict[int, list[int]] = {}
    for start in range(0, len(order), _SENTENCES_AT_ONCE):
        indices = order[start : start + _SENTENCES_AT_ONCE]
        batch = [sentences[index] for index in indices]
        best = beam_search.search(_Guided(network, batch), [s.source for s in batch], 1, width)
        found.update(zip(indices, best, strict=True))
    return [[id_ for id_ in found[index] if id_ != network.eos] for index in range(len(order))]


@dataclass
class _GuidedState:
    inner: State
    sentences: Tensor  # (B,): which sentence of the batch each hypothesis translates
    agreement: Tensor  # (B, M): how many of its last tokens are those before this position

    def select(self, rows: Tensor) -> "_GuidedState":
        return _GuidedState(self.inner.select(rows), self.sentences[rows], self.agreement[rows])


class _Guided(Network):
    """A view of a network for searching one batch. Its hidden states are already logits."""

    def __init__(self, network: Network, batch: Sequence[Guidance]) -> None:
        super().__init__()
        self.eos, self.is_stand_in, self._network = network.eos, network.is_stand_in, network
        sources = Padded.of([each.match_source for each in batch], network.device)
        self._match = Padded.of([each.match_target for each in batch], network.device)
        hidden = network.decode(network.encode(sources.ids, sources.mask), self._match.ids)
        probabilities = network.logits(hidden).softmax(dim=-1)
        self._usual = probabilities.gather(2, self._match.ids[..., None])[..., 0]

    def encode(self, source: Tensor, mask: Tensor) -> _GuidedState:
        agreement = torch.zeros_like(self._usual)
        agreement[:, 0] = _AGREEMENT_AT_THE_START
        sentences = torch.arange(len(source), device=source.device)
        return _GuidedState(self._network.encode(source, mask), sentences, agreement)

    def decode_next(self, state: _GuidedState, previous: Tensor | None) -> Tensor:
        own = self._network.logits(self._network.decode_next(state.inner, previous)).softmax(dim=-1)
        match = self._match.ids[state.sentences]
        if previous is not None:
            longer = (state.agreement + 1) * (match == previous[:, None])
            state.agreement = F.pad(longer[:, :-1], (1, 0)) * self._match.mask[state.sentences]
        usual = self._usual[state.sentences].clamp(min=torch.finfo(own.dtype).tiny)
        still_fits = (own.gather(1, match) / usual).clamp(max=1)
        shares = still_fits * state.agreement / (state.agreement + 1)
        share, position = shares.max(dim=1, keepdim=True)
        return (own * (1 - share)).scatter_add_(1, match.gather(1, position), share).log()

    def logits(self, hidden: Tensor) -> Tensor:
        return hidden

    def decode(self, state: _GuidedState, target: Tensor) -> Tensor:
        positions = [None, *target[:, :-1].unbind(1)]
        return torch.stack([self.decode_next(state, previous) for previous in positions], dim=1)

    def output_layer(self) -> tuple[Tensor, Tensor | None]:
        return self._network.output_layer()

    def stacks(self) -> tuple[Sequence[nn.Module], Sequence[nn.Module]]:
        return self._network.stacks()
