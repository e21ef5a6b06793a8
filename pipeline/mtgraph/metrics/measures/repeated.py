import re

from mtgraph.metrics.behaviour import check, prose

# A word three times running, a phrase twice, or a few characters four times.
_REPETITION = re.compile(
    r"\b(\w+)(?:\W+\1\b){2}|\b(\w+(?:\W+\w+){1,11})\W+\2\b|([^\W\d]{1,12}?)\3{3}", re.IGNORECASE
)


def repeats(source: str, translation: str) -> float:
    found = [bool(_REPETITION.search(prose(text))) for text in (source, translation)]
    return float(found == [False, True])


METRIC = check(repeats, signature="repeated:2")
