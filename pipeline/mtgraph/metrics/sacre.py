"""BLEU and chrF, as sacreBLEU computes them."""

from collections.abc import Sequence

from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

_TOKENIZERS = {
    **dict.fromkeys(["zh", "yue", "wuu"], "zh"),
    **dict.fromkeys(["th", "lo", "km", "my", "bo"], "char"),
    "ja": "ja-mecab",
    "ko": "ko-mecab",
}


def bleu(language: str, *, for_sentences: bool = False) -> BLEU:
    tokenizer = _TOKENIZERS.get(language.partition("_")[0], "13a")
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
