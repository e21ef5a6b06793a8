"""Responses to prompts. They belong to their prompts by index, and by nothing else."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from mtgraph.config.settings.rl_finetune import Tuning
from mtgraph.corpus.segments import batched
from mtgraph.models.generation import generate
from mtgraph.models.network import Network
from mtgraph.models.padding import Padded
from mtgraph.rl import beam
from mtgraph.rl.prompts import Prompt

_ROWS_AT_ONCE = 256


@dataclass(frozen=True)
class Rollouts:
    source: Padded  # a row for each prompt
    response: Padded  # a row for each rollout
    prompt: Tensor  # each rollout's row in `source`

    @classmethod
    def of(
        cls, prompts: Sequence[Prompt], responses: list[list[int]], device: torch.device
    ) -> Self:
        """`responses` holds equally many for each prompt, in their order."""
        rows = torch.arange(len(responses), device=device) // (len(responses) // len(prompts))
        return cls(Padded.of([p.ids for p in prompts], device), Padded.of(responses, device), rows)

    def take(self, rows: Tensor) -> "Rollouts":
        used, prompt = self.prompt[rows].unique(return_inverse=True)  # type: ignore[no-untyped-call]
        return Rollouts(_taken(self.source, used), _taken(self.response, rows), prompt)


def _taken(padded: Padded, rows: Tensor) -> Padded:
    longest = int(padded.mask[rows].sum(dim=1).max())
    return Padded(padded.ids[rows, :longest], padded.mask[rows, :longest])


def respond(network: Network, prompts: Sequence[Prompt], tuning: Tuning) -> list[list[int]]:
    by_beam, responses = tuning.search == "beam", []
    rows = tuning.beam_size if by_beam else tuning.samples
    for sources in batched((prompt.ids for prompt in prompts), max(1, _ROWS_AT_ONCE // rows)):
        if by_beam:
            responses += beam.search(network, sources, tuning.samples, rows, tuning.max_new_tokens)
        else:
            responses += generate(network, sources, rows, tuning.temperature, tuning.max_new_tokens)
    return responses
