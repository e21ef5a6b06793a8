"""The losses: guided alignment, and label-smoothed cross-entropy fused with the output layer.

The logits are by far the largest tensor of a small model. On a CPU, walking over them several
times costs as much as computing them, so they are made, used and dropped a few rows at a time.
"""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

_ROWS = 256


def summed_cross_entropy(
    hidden: Tensor, weight: Tensor, bias: Tensor | None, targets: Tensor, smoothing: float
) -> Tensor:
    """Return the loss of `hidden`, (tokens, width), against `targets`, (tokens,)."""
    is_plain = hidden.device.type == "cpu" and not torch.is_autocast_enabled("cpu")
    if is_plain and hidden.requires_grad:
        bias = weight.new_zeros(len(weight)) if bias is None else bias
        fused: Tensor = _Fused.apply(hidden, weight, bias, targets, smoothing)  # type: ignore[no-untyped-call]
        return fused
    logits = F.linear(hidden, weight, bias)
    return F.cross_entropy(logits, targets, reduction="sum", label_smoothing=smoothing)


def summed_alignment_loss(log_attention: Tensor, links: Tensor) -> Tensor:
    """Return the sum of -log(attention) over the links (Chen et al., 2016).

    `log_attention` is (tokens, source positions). `links` is (tokens,), and negative for a token
    without a link.
    """
    linked = log_attention.gather(1, links.clamp(min=0)[:, None])[:, 0].float()
    return -linked.masked_fill(links < 0, 0.0).sum()


class _Fused(torch.autograd.Function):
    """Works out the gradients on the way forward, while the logits are at hand."""

    @staticmethod
    def forward(
        ctx: Any, hidden: Tensor, weight: Tensor, bias: Tensor, targets: Tensor, smoothing: float
    ) -> Tensor:
        by_hidden, by_weight, by_bias = map(torch.zeros_like, (hidden, weight, bias))
        # The smoothed loss is the plain one, plus a share of (right logit - mean logit).
        loss = -smoothing * (hidden @ weight.mean(dim=0) + bias.mean()).sum()
        tiny = torch.finfo(hidden.dtype).tiny
        blocks = (torch.split(tensor, _ROWS) for tensor in (hidden, targets[:, None], by_hidden))
        for rows, right, by_rows in zip(*blocks, strict=True):
            logits = torch.addmm(bias, rows, weight.T)
            loss += smoothing * logits.gather(1, right).sum()
            errors = torch.softmax(logits, dim=1, out=logits)
            likelihoods = errors.gather(1, right)
            loss -= likelihoods.clamp(min=tiny).log().sum()
            errors.scatter_(1, right, likelihoods - (1 - smoothing)).sub_(smoothing / len(weight))
            torch.mm(errors, weight, out=by_rows)
            by_weight.addmm_(errors.T, rows)
            by_bias += errors.sum(dim=0)
        ctx.save_for_backward(by_hidden, by_weight, by_bias)
        return loss

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        return *(saved * gradients[0] for saved in ctx.saved_tensors), None, None
