"""Sentence chrF. Alone it can be gamed by rambling, as recall counts more than precision."""

from collections.abc import Sequence

from fastchrf import pairwise_chrf

from mtgraph.training.rl.rewards.base import Attempt, Reward, Supplies


def create(supplies: Supplies) -> Reward:
    beta = supplies.settings.tuning.chrf_beta

    def chrf(attempts: Sequence[Attempt]) -> list[float]:
        translations = [[attempt.translation] for attempt in attempts]
        references = [[attempt.reference or ""] for attempt in attempts]
        return [score / 100 for [[score]] in pairwise_chrf(translations, references, beta=beta)]

    return chrf
