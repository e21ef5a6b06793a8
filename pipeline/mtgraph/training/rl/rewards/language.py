"""A penalty of 1 for a translation that is clearly in another language, or a copy."""

from collections.abc import Sequence

from mtgraph.metrics import behaviour
from mtgraph.metrics.language import in_another_language
from mtgraph.training.rl.rewards.base import Hypothesis, Reward, RewardContext


def create(context: RewardContext) -> Reward:
    def penalty(hypotheses: Sequence[Hypothesis]) -> list[float]:
        foreign = in_another_language([a.translation for a in hypotheses], context.settings.trg)
        return [
            -float(is_foreign or behaviour.copies(a.source, a.translation))
            for a, is_foreign in zip(hypotheses, foreign, strict=True)
        ]

    return penalty
