"""Finds the most similar source in a model's memory.

Rare character sequences that both have make a short list, and chrF decides.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from fastchrf import pairwise_chrf
from scipy import sparse

from mtgraph.corpus.segments import batched
from mtgraph.metrics.nearest import character_grams

_LEAST_CLOSENESS = 50  # in chrF, with precision and recall weighted equally
_SHORT_LIST = 10
_MOST_SOURCES_OF_A_GRAM = 2000  # A commoner sequence tells little, and is slow to look up.
_TEXTS_AT_ONCE = 256


class NearMatches:
    def __init__(self, sources: Sequence[str]) -> None:
        self._sources = sources
        grams = sparse.vstack([character_grams(some) for some in batched(sources)], format="csr")
        counts = np.bincount(grams.indices, minlength=grams.shape[1])
        rarity = np.log1p(len(sources) / (counts + 1), dtype=np.float32)
        self._weights = rarity * (counts <= _MOST_SOURCES_OF_A_GRAM)
        self._by_gram = self._vectors(grams).T.tocsr()

    def find(self, texts: Sequence[str]) -> Iterator[str | None]:
        """Yield each text's nearest source, or None if none is near."""
        for some in batched(texts, _TEXTS_AT_ONCE):
            cosines = self._vectors(character_grams(some)) @ self._by_gram
            for text, start, end in zip(some, cosines.indptr, cosines.indptr[1:], strict=False):
                found = cosines.indices[start:end]
                listed = found[np.lexsort([found, -cosines.data[start:end]])[:_SHORT_LIST]]
                yield _closest(text, [self._sources[index] for index in listed])

    def _vectors(self, grams: Any) -> Any:
        """Weight each text's sequences by their rarity, and scale them to a length of 1."""
        grams.data = self._weights[grams.indices]
        grams.eliminate_zeros()
        lengths = np.sqrt((grams * grams).sum(axis=1))
        grams.data /= np.repeat(lengths, np.diff(grams.indptr))
        return grams


def _closest(text: str, listed: list[str]) -> str | None:
    if not listed:
        return None
    [scores] = pairwise_chrf([listed], [[text]], beta=1.0)
    best = int(np.argmax(scores))
    return listed[best] if scores[best][0] >= _LEAST_CLOSENESS else None
