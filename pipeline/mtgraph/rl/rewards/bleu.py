"""Smoothed sentence BLEU. Its precision punishes padding, and its brevity penalty cutting short."""

from collections.abc import Sequence

from mtgraph.config.settings.base import LanguagePair
from mtgraph.metrics import sacre
from mtgraph.rl.rewards.base import Attempt, Reward


def create(languages: LanguagePair) -> Reward:
    metric = sacre.bleu(languages.trg, for_sentences=True)

    def sentence_bleu(attempts: Sequence[Attempt]) -> list[float]:
        return [metric.sentence_score(a.translation, [a.reference]).score / 100 for a in attempts]

    return sentence_bleu
