"""The arithmetic of proximal policy optimisation (Schulman et al., 2017).

Tensors are (responses, tokens), and 0 at the padding.
"""

import torch
from torch import Tensor


def token_rewards(
    scores: Tensor, log_ratios: Tensor, mask: Tensor, kl_coefficient: float
) -> Tensor:
    """Each token pays for leaving the reference model, and the last one earns the score."""
    rewards = -kl_coefficient * log_ratios
    rewards[torch.arange(len(mask), device=mask.device), mask.sum(dim=1) - 1] += scores
    return rewards


def generalized_advantages(rewards: Tensor, values: Tensor, gamma: float, lambda_: float) -> Tensor:
    """GAE (Schulman et al., 2016)."""
    advantages = rewards - values
    advantages[:, :-1] += gamma * values[:, 1:]
    for position in reversed(range(rewards.shape[1] - 1)):
        advantages[:, position] += gamma * lambda_ * advantages[:, position + 1]
    return advantages


def whitened(advantages: Tensor, mask: Tensor) -> Tensor:
    spread, mean = torch.std_mean(advantages[mask], correction=0)
    return (advantages - mean) / (spread + 1e-8) * mask


def policy_losses(log_ratios: Tensor, advantages: Tensor, clip_range: float) -> Tensor:
    ratios = log_ratios.exp()
    clipped = ratios.clamp(1 - clip_range, 1 + clip_range)
    return -torch.minimum(ratios * advantages, clipped * advantages)


def value_losses(values: Tensor, old_values: Tensor, returns: Tensor, clip_range: float) -> Tensor:
    clipped = old_values + (values - old_values).clamp(-clip_range, clip_range)
    return torch.maximum((values - returns) ** 2, (clipped - returns) ** 2) / 2
