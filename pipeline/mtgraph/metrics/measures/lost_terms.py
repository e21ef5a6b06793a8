"""The share of the sentences with a glossary's terms whose translation lacks one.

Unlike in the other checks, the reference excuses nothing: the glossary may be newer than it.
"""

from mtgraph.digest.values import of_value
from mtgraph.metrics.measures.base import Quotient, Sample, Signed

_DIGITS = 8


def _measure(sample: Sample) -> Signed:
    glossary = sample.test.glossary
    assert glossary
    counts = (glossary.count_lost(source, ours) for source, ours, _ in sample.triples())
    terms = of_value(list(map(list, glossary.pairs())))[:_DIGITS]
    return [(lost > 0, total > 0) for lost, total in counts], f"lost-terms:1|glossary:{terms}"


METRIC = Quotient(_measure, scale=100)
