"""Penalises a translation by the share of the source's glossary terms that it lacks."""

from collections.abc import Sequence

from mtgraph.corpus import glossaries
from mtgraph.training.rl.rewards.base import Hypothesis, Reward, RewardContext


def create(context: RewardContext) -> Reward:
    glossary = glossaries.read(context.inputs, context.settings.src, context.settings.trg)
    assert glossary

    def penalty(hypotheses: Sequence[Hypothesis]) -> list[float]:
        counts = (glossary.count_lost(h.source, h.translation) for h in hypotheses)
        return [-lost / max(1, total) for lost, total in counts]

    return penalty
