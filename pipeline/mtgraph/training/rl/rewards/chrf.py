"""Rewards sentence chrF. Alone it can be gamed by rambling, as recall outweighs precision."""

from collections.abc import Sequence

from fastchrf import pairwise_chrf

from mtgraph.training.rl.rewards.base import Hypothesis, Reward, RewardContext


def create(context: RewardContext) -> Reward:
    beta = context.settings.chrf_beta

    def chrf(hypotheses: Sequence[Hypothesis]) -> list[float]:
        translations = [[hypothesis.translation] for hypothesis in hypotheses]
        references = [[hypothesis.reference or ""] for hypothesis in hypotheses]
        return [score / 100 for [[score]] in pairwise_chrf(translations, references, beta=beta)]

    return chrf
