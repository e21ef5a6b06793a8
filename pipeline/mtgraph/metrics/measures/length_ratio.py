from mtgraph.metrics.behaviour import SIGNATURE
from mtgraph.metrics.measures.base import Quotient, Sample, Signed


def _measure(sample: Sample) -> Signed:
    return [(len(ours), len(theirs)) for _, ours, theirs in sample.triples()], SIGNATURE


METRIC = Quotient(_measure)
