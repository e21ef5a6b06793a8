"""Smoothed sentence BLEU. Its precision punishes padding, and its brevity penalty cutting short."""

from collections.abc import Sequence

from mtgraph.metrics import sacre
from mtgraph.training.rl.rewards.base import Attempt, Reward, Supplies


def create(supplies: Supplies) -> Reward:
    metric = sacre.bleu(supplies.settings.trg, for_sentences=True)

    def sentence_bleu(attempts: Sequence[Attempt]) -> list[float]:
        results = (metric.sentence_score(a.translation, [a.reference or ""]) for a in attempts)
        return [result.score / 100 for result in results]

    return sentence_bleu
