"""Gives -1 to a translation that repeats itself where the source does not."""

from mtgraph.metrics.measures.repeated import repeats
from mtgraph.training.rl.rewards.base import Reward, RewardContext


def create(context: RewardContext) -> Reward:
    return lambda hypotheses: [-repeats(h.source, h.translation) for h in hypotheses]
