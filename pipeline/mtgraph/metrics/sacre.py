"""BLEU and chrF, as sacreBLEU computes and signs them."""

from collections.abc import Sequence
from typing import TypedDict

from sacrebleu.metrics.base import Metric
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

_TOKENIZERS = {
    **dict.fromkeys(["zh", "yue", "wuu"], "zh"),
    **dict.fromkeys(["th", "lo", "km", "my", "bo"], "char"),
    "ja": "ja-mecab",
    "ko": "ko-mecab",
}


class Score(TypedDict):
    score: float
    signature: str


def bleu(language: str, *, for_sentences: bool = False) -> BLEU:
    tokenizer = _TOKENIZERS.get(language.partition("_")[0], "13a")
    if for_sentences:
        return BLEU(tokenize=tokenizer, smooth_method="add-k", effective_order=True)
    return BLEU(tokenize=tokenizer)


def score_corpus(
    hypotheses: Sequence[str], references: Sequence[Sequence[str]], language: str
) -> dict[str, Score]:
    """`references` holds one whole translation of the corpus for each reference."""
    metrics: dict[str, Metric] = {"bleu": bleu(language), "chrf": CHRF()}
    return {
        name: Score(
            score=metric.corpus_score(hypotheses, references).score,
            signature=str(metric.get_signature()),
        )
        for name, metric in metrics.items()
    }
