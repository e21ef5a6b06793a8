"""The faults for which a machine's translation is no use as training data."""

from mtgraph.metrics.measures.copied import copies
from mtgraph.metrics.measures.repeated import repeats

FAULTS = ("empty", "copied", "repetitive")


def fault_of(translation: str, source: str) -> str | None:
    if not any(map(str.isalnum, translation)):
        return "empty"
    if copies(source, translation):
        return "copied"
    return "repetitive" if repeats(source, translation) else None
