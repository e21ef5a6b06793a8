"""Penalises a translation by the share of the source's placeholders that it has lost."""

from mtgraph.metrics import behaviour
from mtgraph.training.rl.rewards.base import Reward, RewardContext


def create(context: RewardContext) -> Reward:
    return lambda hypotheses: [
        -behaviour.lost_placeholders(h.source, h.translation) for h in hypotheses
    ]
