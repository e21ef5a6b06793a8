"""What the behaviour checks share. They count the faults that an average score hides."""

from collections import Counter
from collections.abc import Callable, Iterable

from mtgraph.metrics.measures.base import Quotient, Sample, Signed
from mtgraph.text import messages

SIGNATURE = "behaviour:1"


def check(
    fault: Callable[[str, str], float],
    applies_to: Callable[[str], object] = lambda _: True,
    signature: str = SIGNATURE,
) -> Quotient:
    """Returns a metric: the percentage of faulty translations, of the sources that it applies to.

    `fault` takes a source and a translation. What the reference does too, such as spelling out a
    number, is no fault. A check whose definition changes gets a new `signature`, which keeps its
    scores from being compared with older ones.
    """

    def measure(sample: Sample) -> Signed:
        rows = [(fault(s, t) > fault(s, r), bool(applies_to(s))) for s, t, r in sample.triples()]
        return rows, signature

    return Quotient(measure, scale=100)


def prose(text: str) -> str:
    return messages.prose(text)


def share_lost(wanted: Iterable[str], found: Iterable[str]) -> float:
    counts = Counter(wanted)
    return (counts - Counter(found)).total() / max(1, counts.total())
