"""A penalty of 1 for a translation that repeats itself where the source does not."""

from mtgraph.metrics import behaviour
from mtgraph.training.rl.rewards.base import Reward, RewardContext


def create(context: RewardContext) -> Reward:
    return lambda hypotheses: [-behaviour.repeats(a.source, a.translation) for a in hypotheses]
