"""Rewards smoothed sentence BLEU, which punishes translations that are too long or short."""

from collections.abc import Sequence

from mtgraph.metrics import sacre
from mtgraph.training.rl.rewards.base import Hypothesis, Reward, RewardContext


def create(context: RewardContext) -> Reward:
    metric = sacre.bleu(context.settings.trg, for_sentences=True)

    def sentence_bleu(hypotheses: Sequence[Hypothesis]) -> list[float]:
        results = (metric.sentence_score(h.translation, [h.reference or ""]) for h in hypotheses)
        return [result.score / 100 for result in results]

    return sentence_bleu
