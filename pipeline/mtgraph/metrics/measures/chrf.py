from sacrebleu.metrics.chrf import CHRF

from mtgraph.metrics.sacre import SacreMetric

METRIC = SacreMetric(lambda _language: CHRF())
