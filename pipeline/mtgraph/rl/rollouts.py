"""Lets a model translate token by token, with a key-value cache. Finished rows drop out."""

from collections.abc import Sequence

import torch
from torch import Tensor

from mtgraph.models.padding import Padded
from mtgraph.models.transformer import Transformer
from mtgraph.models.vocabulary import EOS


@torch.no_grad()
def roll_out(
    model: Transformer, sources: Sequence[list[int]], samples: int, temperature: float
) -> list[list[int]]:
    """`samples` responses for the first source, then for the next. Temperature 0 is greedy.

    A response ends in `EOS` unless it was cut off for its length.
    """
    device = model.positions.device
    source = Padded.of(sources, device)
    source_of_row = torch.arange(len(sources), device=device).repeat_interleave(samples)
    state = model.encode(*source).select(source_of_row)
    limits = (2 * source.mask.sum(dim=1) + 10)[source_of_row]

    responses = source.ids.new_zeros(len(limits), int(limits.max()))
    lengths = torch.zeros_like(limits)
    rows = torch.arange(len(limits), device=device)
    tokens = None
    while len(rows):
        tokens = _choose(model.logits(model.decode_next(state, tokens)), temperature)
        responses[rows, state.position - 1] = tokens
        lengths[rows] = state.position
        going_on = (tokens != EOS) & (state.position < limits[rows])
        if not going_on.all():
            rows, tokens, state = rows[going_on], tokens[going_on], state.select(going_on)
    return [row[:length] for row, length in zip(responses.tolist(), lengths.tolist(), strict=True)]


def _choose(logits: Tensor, temperature: float) -> Tensor:
    if temperature == 0:
        return logits.argmax(dim=-1)
    # One random number per row, where torch.multinomial draws one per row and token.
    cumulative = (logits / temperature).softmax(dim=-1).cumsum(dim=-1)
    draws = torch.rand_like(cumulative[:, :1]) * cumulative[:, -1:]
    return torch.searchsorted(cumulative, draws)[:, 0].clamp(max=logits.shape[1] - 1)
