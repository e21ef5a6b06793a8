"""Finds each test sentence's nearest training pair, as a translation memory would.

The corpus streams past once, for all the test sets. Shared rare character sequences make a short
list, and chrF decides.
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


class Match(NamedTuple):
    translation: str
    closeness: float  # the chrF of the two sources, with precision and recall weighted equally


def nearest(sets: Sequence[Sequence[str]], blocks: Iterable[Sequence[Pair]]) -> list[list[Match]]:
    """Return the matches of each set of sources. Those of one set do not depend on the others."""
    lists = [_ShortLists(sources) for sources in sets]
    for block in blocks:
        grams, pairs = character_grams([src for src, _ in block]), np.fromiter(block, object)
        lengths = np.array([len(src) + 1 for src, _ in block], np.float32)
        for each in lists:
            each.offer(pairs, grams, lengths)
    return [each.matches() for each in lists]


class _ShortLists:
    """For each source, the pairs that have shared most with it so far, the best first."""

    def __init__(self, sources: Sequence[str]) -> None:
        self._sources, self._wanted = sources, _rarest(character_grams(sources))
        self._lengths = np.array([len(source) + 1 for source in sources], np.float32)
        self._scores = np.zeros((len(sources), _SHORT_LIST), np.float32)
        self._pairs = np.full(self._scores.shape, None, object)

    def offer(self, pairs: Any, grams: Any, lengths: Any) -> None:
        if self._pairs[0, 0] is None:  # for a source that shares nothing with any pair
            self._pairs[:] = pairs[:1]
        shared, least = (grams @ self._wanted).tocoo(), self._scores[:, -1]
        may_enter = np.flatnonzero(shared.data > least[shared.col])
        offered, source = shared.row[may_enter], shared.col[may_enter]
        ours = self._lengths[source]  # A long pair holds more by chance.
        scores = shared.data[may_enter] * np.minimum(1, 2 * ours / (ours + lengths[offered]))
        enters = scores > least[source]

        changed = np.unique(source[enters])
        source = np.concatenate([np.repeat(changed, _SHORT_LIST), source[enters]])
        scores = np.concatenate([self._scores[changed].ravel(), scores[enters]])
        listed = np.concatenate([self._pairs[changed].ravel(), pairs[offered[enters]]])
        order = np.lexsort([-scores, source])
        best = order[source[order].searchsorted(changed)[:, None] + np.arange(_SHORT_LIST)]
        self._scores[changed], self._pairs[changed] = scores[best], listed[best]

    def matches(self) -> list[Match]:
        return list(map(_closest, self._sources, map(sorted, self._pairs)))


def _closest(source: str, pairs: list[Pair]) -> Match:
    [found] = pairwise_chrf([[src for src, _ in pairs]], [[source]], beta=1.0)
    best = int(np.argmax(found))
    return Match(pairs[best][1], round(found[best][0], 1))


def character_grams(texts: Sequence[str]) -> Any:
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
