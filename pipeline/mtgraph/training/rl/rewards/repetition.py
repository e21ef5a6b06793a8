"""A penalty of 1 for a translation that repeats itself where the source does not."""

from mtgraph.metrics import behaviour
from mtgraph.training.rl.rewards.base import Reward, Supplies


def create(supplies: Supplies) -> Reward:
    return lambda attempts: [-behaviour.repeats(a.source, a.translation) for a in attempts]
