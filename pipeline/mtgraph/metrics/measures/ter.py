from sacrebleu.metrics.ter import TER

from mtgraph.metrics.sacre import SacreMetric


def _ter(language: str) -> TER:
    is_unspaced = language.partition("_")[0] in ("zh", "yue", "wuu", "ja")
    return TER(normalized=is_unspaced, asian_support=is_unspaced)


METRIC = SacreMetric(_ter)
