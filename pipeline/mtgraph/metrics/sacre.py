"""What the metrics that sacreBLEU computes share, and BLEU and chrF for validation."""

import logging
from collections.abc import Callable, Sequence

from sacrebleu.metrics.base import Metric
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from mtgraph.metrics.measures.base import Sample, Signed, Statistics

_TOKENIZERS = {
    **dict.fromkeys(["zh", "yue", "wuu"], "zh"),
    **dict.fromkeys(["th", "lo", "km", "my", "bo"], "char"),
    "ja": "ja-mecab",
    "ko": "ko-mecab",
}


class SacreMetric:
    def __init__(self, for_language: Callable[[str], Metric]) -> None:
        self._for_language = for_language
        self._scorer = for_language("en")  # the language matters only for tokenising

    def measure(self, sample: Sample) -> Signed:
        logging.getLogger("sacrebleu").setLevel(logging.ERROR)  # its advice names its own options
        metric = self._for_language(sample.test.language)
        rows = metric._extract_corpus_statistics(sample.translations, sample.test.references)
        return rows, str(metric.get_signature())

    def score(self, sums: Statistics) -> float:
        return float(self._scorer._compute_score_from_stats(sums.tolist()).score)


def tokenizer_of(language: str) -> str:
    return _TOKENIZERS.get(language.partition("_")[0], "13a")


def bleu(language: str, *, for_sentences: bool = False) -> BLEU:
    tokenizer = tokenizer_of(language)
    if for_sentences:
        return BLEU(tokenize=tokenizer, smooth_method="add-k", effective_order=True)
    return BLEU(tokenize=tokenizer)


def score_corpus(
    hypotheses: Sequence[str], references: Sequence[str], language: str
) -> dict[str, float]:
    return {
        "bleu": bleu(language).corpus_score(hypotheses, [references]).score,
        "chrf": CHRF().corpus_score(hypotheses, [references]).score,
    }
