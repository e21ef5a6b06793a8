"""Penalises a translation by the share of the source's URLs that it has lost."""

from mtgraph.metrics.measures.lost_urls import lost_urls
from mtgraph.training.rl.rewards.base import Reward, RewardContext


def create(context: RewardContext) -> Reward:
    return lambda hypotheses: [-lost_urls(h.source, h.translation) for h in hypotheses]
