"""Penalises a translation by the share of the source's numbers that it has lost."""

from mtgraph.metrics.measures.lost_numbers import lost_numbers
from mtgraph.training.rl.rewards.base import Reward, RewardContext


def create(context: RewardContext) -> Reward:
    return lambda hypotheses: [-lost_numbers(h.source, h.translation) for h in hypotheses]
