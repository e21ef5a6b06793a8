from mtgraph.metrics.measures.base import Quotient, Sample, Signed


def _measure(sample: Sample) -> Signed:
    assert sample.comet
    return [(score, 1) for score in sample.comet.score(sample.triples())], sample.comet.signature


METRIC = Quotient(_measure)
