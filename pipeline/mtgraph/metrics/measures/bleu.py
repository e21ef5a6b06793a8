from mtgraph.metrics import sacre

METRIC = sacre.SacreMetric(sacre.bleu)
