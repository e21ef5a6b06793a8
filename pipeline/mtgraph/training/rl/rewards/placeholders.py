"""Penalises a translation by the share of the source's placeholders that it has lost."""

from mtgraph.metrics.measures.lost_placeholders import lost_placeholders
from mtgraph.training.rl.rewards.base import Reward, RewardContext


def create(context: RewardContext) -> Reward:
    return lambda hypotheses: [-lost_placeholders(h.source, h.translation) for h in hypotheses]
