"""Computes the clipped losses of PPO (Schulman et al., 2017) for each token."""

import torch
from torch import Tensor


def policy_loss(log_ratios: Tensor, advantages: Tensor, clip_range: float) -> Tensor:
    ratios = log_ratios.exp()
    clipped = ratios.clamp(1 - clip_range, 1 + clip_range)
    return -torch.minimum(ratios * advantages, clipped * advantages)


def value_loss(values: Tensor, old_values: Tensor, returns: Tensor, clip_range: float) -> Tensor:
    clipped = old_values + (values - old_values).clamp(-clip_range, clip_range)
    return torch.maximum((values - returns) ** 2, (clipped - returns) ** 2) / 2
