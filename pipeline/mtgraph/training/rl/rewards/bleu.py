"""Smoothed sentence BLEU. Its precision punishes padding, and its brevity penalty cutting short."""

from collections.abc import Sequence

from mtgraph.metrics import sacre
from mtgraph.training.rl.rewards.base import Hypothesis, Reward, RewardContext


def create(context: RewardContext) -> Reward:
    metric = sacre.bleu(context.settings.trg, for_sentences=True)

    def sentence_bleu(hypotheses: Sequence[Hypothesis]) -> list[float]:
        results = (metric.sentence_score(a.translation, [a.reference or ""]) for a in hypotheses)
        return [result.score / 100 for result in results]

    return sentence_bleu
