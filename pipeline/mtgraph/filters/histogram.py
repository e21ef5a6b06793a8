"""The distribution of a corpus's scores, from which to choose a threshold."""

import bisect
import itertools
from collections.abc import Iterable

_BINS = 20
_EDGES = [index / _BINS for index in range(_BINS)]


def summarize(scores: Iterable[float]) -> dict[str, object]:
    """A bin holds the scores from its edge up to the next one. The last includes 1."""
    counts = [0] * _BINS
    for score in scores:
        counts[bisect.bisect_right(_EDGES, score) - 1] += 1
    from_here_on = list(itertools.accumulate(reversed(counts)))[::-1]
    names = [f"{edge:.2f}" for edge in _EDGES]
    shares = [round(kept / max(from_here_on[0], 1), 4) for kept in from_here_on]
    return {
        "histogram": dict(zip(names, counts, strict=True)),
        "share-kept-at": dict(zip(names, shares, strict=True)),
    }
