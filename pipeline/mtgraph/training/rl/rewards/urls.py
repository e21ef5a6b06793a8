"""A penalty of the share of the source's URLs that the translation has lost."""

from mtgraph.metrics import behaviour
from mtgraph.training.rl.rewards.base import Reward, Supplies


def create(supplies: Supplies) -> Reward:
    return lambda attempts: [-behaviour.lost_urls(a.source, a.translation) for a in attempts]
