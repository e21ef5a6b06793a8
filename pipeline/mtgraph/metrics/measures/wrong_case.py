import re

from mtgraph.metrics.behaviour import SIGNATURE
from mtgraph.metrics.measures.base import Quotient, Sample, Signed

_MISCASED_SHARE = 0.3  # of the words that the reference has too


def _is_miscased(translation: str, reference: str) -> bool:
    words, right = (re.findall(r"\w+", text) for text in (translation, reference))
    folded = {word.casefold() for word in right}
    shared = [word in right for word in words if word.casefold() in folded]
    return shared.count(False) > max(1, _MISCASED_SHARE * len(shared))


def _measure(sample: Sample) -> Signed:
    return [(_is_miscased(ours, theirs), 1) for _, ours, theirs in sample.triples()], SIGNATURE


METRIC = Quotient(_measure, scale=100)
