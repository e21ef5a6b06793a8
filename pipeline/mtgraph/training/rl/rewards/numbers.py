"""A penalty of the share of the source's numbers that the translation has lost."""

from mtgraph.metrics import behaviour
from mtgraph.training.rl.rewards.base import Reward, RewardContext


def create(context: RewardContext) -> Reward:
    return lambda hypotheses: [-behaviour.lost_numbers(a.source, a.translation) for a in hypotheses]
