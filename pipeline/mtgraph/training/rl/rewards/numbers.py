"""Penalises a translation by the share of the source's numbers that it has wrong."""

from collections.abc import Sequence

from mtgraph.metrics.measures.lost_numbers import compare_numbers
from mtgraph.training.rl.rewards.base import Hypothesis, Reward, RewardContext


def create(context: RewardContext) -> Reward:
    src, trg = context.settings.src, context.settings.trg

    def penalty(hypotheses: Sequence[Hypothesis]) -> list[float]:
        return [
            -compare_numbers(h.source, h.translation, src, trg, h.reference).share_wrong
            for h in hypotheses
        ]

    return penalty
