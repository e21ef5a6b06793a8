"""Finds each test sentence's nearest training pair, as a translation memory would.

The corpus streams past once. Shared rare character sequences make a short list, and chrF decides.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from fastchrf import pairwise_chrf
from scipy import sparse

from mtgraph.corpus.segments import Pair

BLOCK = 2000  # pairs
_GRAM = 4  # bytes
_BUCKET_BITS = 22
_RAREST = 40  # of each test sentence's sequences
_SHORT_LIST = 20
_FROM_EACH_BLOCK = 5


class Match(NamedTuple):
    translation: str
    closeness: float  # the chrF of the two sources, with precision and recall weighted equally


def nearest(sources: Sequence[str], blocks: Iterable[Sequence[Pair]]) -> list[Match]:
    wanted = _rarest(_grams(sources))
    lengths = np.array([len(source) + 1 for source in sources], np.float32)[:, None]
    scores = np.empty((len(sources), 0), np.float32)
    listed = np.empty((len(sources), 0), object)
    for block in blocks:
        theirs = np.array([len(src) + 1 for src, _ in block], np.float32)
        shared = (_grams([src for src, _ in block]) @ wanted).T.toarray()
        shared *= np.minimum(1, 2 * lengths / (lengths + theirs))  # a long one holds more by chance
        best = _largest(shared, _FROM_EACH_BLOCK)
        scores = np.hstack([scores, np.take_along_axis(shared, best, 1)])
        listed = np.hstack([listed, np.fromiter(block, object)[best]])
        kept = _largest(scores, _SHORT_LIST)
        scores, listed = (np.take_along_axis(array, kept, 1) for array in (scores, listed))
    return [_closest(source, sorted(pairs)) for source, pairs in zip(sources, listed, strict=True)]


def _closest(source: str, pairs: list[Pair]) -> Match:
    [found] = pairwise_chrf([[src for src, _ in pairs]], [[source]], beta=1.0)
    best = int(np.argmax(found))
    return Match(pairs[best][1], round(found[best][0], 1))


def _largest(scores: Any, count: int) -> Any:
    count = min(count, scores.shape[1])
    return np.argpartition(scores, -count, axis=1)[:, -count:]


def _grams(texts: Sequence[str]) -> Any:
    """Returns a (texts, buckets) matrix that marks the hash buckets of each text's byte n-grams."""
    encoded = [f" {text.casefold()} ".encode().ljust(_GRAM) for text in texts]
    data = np.frombuffer(b"".join(encoded) + bytes(_GRAM - 1), np.uint8)
    windows = np.lib.stride_tricks.sliding_window_view(data, _GRAM).copy().view("<u4")[:, 0]
    buckets = (windows * np.uint32(2654435761)) >> np.uint32(32 - _BUCKET_BITS)
    sizes = np.array([len(text) for text in encoded])
    rows = np.repeat(np.arange(len(texts)), sizes)
    is_inside = np.arange(len(rows)) + _GRAM <= sizes.cumsum()[rows]
    ones = np.ones(int(is_inside.sum()), np.float32)
    shape = len(texts), 1 << _BUCKET_BITS
    return sparse.csr_array((ones, (rows[is_inside], buckets[is_inside])), shape).sign()


def _rarest(grams: Any) -> Any:
    """Keeps each text's rarest n-grams, as (buckets, texts). Common ones match nearly any pair."""
    counts = np.bincount(grams.indices)[grams.indices]
    for start, end in zip(grams.indptr, grams.indptr[1:], strict=False):
        grams.data[start + np.argsort(counts[start:end], kind="stable")[_RAREST:]] = 0
    grams.eliminate_zeros()
    return grams.T.tocsr()
