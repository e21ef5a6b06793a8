"""Gives -1 to a translation that is clearly in another language, or is a copy of the source."""

from collections.abc import Sequence

from mtgraph.metrics.measures.copied import copies
from mtgraph.metrics.measures.wrong_language import in_another_language
from mtgraph.training.rl.rewards.base import Hypothesis, Reward, RewardContext


def create(context: RewardContext) -> Reward:
    def penalty(hypotheses: Sequence[Hypothesis]) -> list[float]:
        foreign = in_another_language([h.translation for h in hypotheses], context.settings.trg)
        return [
            -float(is_foreign or copies(h.source, h.translation))
            for h, is_foreign in zip(hypotheses, foreign, strict=True)
        ]

    return penalty
