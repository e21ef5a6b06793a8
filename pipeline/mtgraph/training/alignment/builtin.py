"""Aligns words with an HMM in each direction, trained by agreement (Liang et al., 2006).

The directions share one table of counts, which a pair of words enters by the product of its two
posteriors. Nothing is sampled, so the links depend on the pairs alone.

Shapes: B pairs, S source positions, T target positions. Position 0 and the padding hold word 0.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtgraph.training.alignment import hmm
from mtgraph.training.alignment.base import AlignerTools, DirectedLinks, Indices
from mtgraph.training.alignment.hmm import Floats, Jumps
from mtgraph.training.data.alignments import UNALIGNED
from mtgraph.training.data.tokens import Segments

_LEXICAL_ROUNDS = 2  # which know only that links lie near the diagonal
_HMM_ROUNDS = 3
_DIAGONAL_TENSION = 2.0
_IDENTITY_COUNT = 1.0  # added for a word and itself
_RARE_WORD_COUNT = 2.0  # added to each word's total, so that a rare word does not attract others
_LEAST_LIKELIHOOD = 1e-7
_LEAST_POSTERIOR = 0.4
# BLAS gives a product of up to so many multiplications to one thread, which keeps it reproducible.
_MOST_MULTIPLICATIONS = 2**18


class _Batch(NamedTuple):
    rows: Indices
    source: NDArray[np.int32]  # (B, S)
    target: NDArray[np.int32]  # (B, T)
    entries: NDArray[np.int32]  # (T, B, S): the lexicon's entry for each two words


class _Lexicon:
    """Holds an entry for each source word and target word that meet in a pair."""

    def __init__(self, source: Segments, target: Segments) -> None:
        self._words = int(max(source.ids.max(), target.ids.max())) + 1
        self._frequencies = [self._shares(side) for side in (source, target)]
        padded = [(r, _padded(source, r), _padded(target, r)) for r in _batched(source, target)]
        keys = np.concatenate([self._keys(*sides).ravel() for _, *sides in padded])
        keys.sort()
        keys = keys[np.append(True, keys[1:] != keys[:-1])]
        self.batches = [_Batch(rows, s, t, self._entries(keys, s, t)) for rows, s, t in padded]
        self._source, self._target = (
            side.astype(np.int32) for side in np.divmod(keys, self._words)
        )
        self._is_real = (self._source > 0) & (self._target > 0)
        self._counts = np.zeros(len(keys), np.float32)
        # For each entry, the likelihood of its source word and of its target word, given the other.
        self._likelihoods = np.repeat(self._is_real[:, None], 2, axis=1).astype(np.float32)

    def emitted(self, batch: _Batch) -> tuple[Floats, Floats]:
        """Return the likelihoods of the source's words and of the target's, each (T, B, S)."""
        both = self._likelihoods.take(batch.entries, axis=0)
        return both[..., 0], both[..., 1]

    def unaligned(self, batch: _Batch) -> tuple[Floats, Floats]:
        """Return (S, B) and (T, B): the likelihoods of words that nothing emits."""
        return self._frequencies[0][batch.source.T], self._frequencies[1][batch.target.T]

    def count(self, batch: _Batch, agreed: Floats) -> None:
        np.add.at(self._counts, batch.entries.ravel(), agreed.ravel())

    def update(self) -> None:
        counts = self._counts
        counts[self._source == self._target] += _IDENTITY_COUNT
        for side, given in enumerate((self._target, self._source)):
            totals = (np.bincount(given, counts) + _RARE_WORD_COUNT).astype(np.float32)
            self._likelihoods[:, side] = (
                counts / totals[given] + _LEAST_LIKELIHOOD
            ) * self._is_real
        counts[:] = 0

    def _shares(self, side: Segments) -> Floats:
        shares = (np.bincount(side.ids, minlength=self._words) / len(side.ids)).astype(np.float32)
        shares[0] = 1
        return shares

    def _keys(self, source: NDArray[np.int32], target: NDArray[np.int32]) -> Indices:
        return source.astype(np.int64) * self._words + target.T[:, :, None]

    def _entries(
        self, keys: Indices, source: NDArray[np.int32], target: NDArray[np.int32]
    ) -> NDArray[np.int32]:
        own = self._keys(source, target)
        distinct, inverse = np.unique(own.ravel(), return_inverse=True)  # sorted, to search faster
        return np.searchsorted(keys, distinct).astype(np.int32)[inverse].reshape(own.shape)


def align(source: Segments, target: Segments, tools: AlignerTools | None = None) -> DirectedLinks:
    links = DirectedLinks(*(np.full(len(side.ids), UNALIGNED) for side in (source, target)))
    if not (source.lengths * target.lengths).any():
        return links
    lexicon, jumps = _Lexicon(source, target), (Jumps(), Jumps())
    for _ in range(_LEXICAL_ROUNDS):
        for batch in lexicon.batches:
            lexicon.count(batch, np.multiply(*_lexical_posteriors(lexicon, batch)))
        lexicon.update()
    for _ in range(_HMM_ROUNDS - 1):
        for batch in lexicon.batches:
            lexicon.count(batch, np.multiply(*_hmm_posteriors(lexicon, batch, jumps)))
        for learned in (lexicon, *jumps):
            learned.update()

    starts = source.starts, target.starts
    for batch in lexicon.batches:
        of_source, of_target = _hmm_posteriors(lexicon, batch, jumps)
        _link(links.of_source, starts[0][batch.rows], batch.source, of_source.transpose(1, 2, 0))
        _link(links.of_target, starts[1][batch.rows], batch.target, of_target.transpose(1, 0, 2))
    return links


def _lexical_posteriors(lexicon: _Lexicon, batch: _Batch) -> tuple[Floats, Floats]:
    """Return the posteriors of the source's words and of the target's, each (T, B, S)."""
    places = _relative_places(batch.source), _relative_places(batch.target).T[:, :, None]
    nearness = np.exp(-_DIAGONAL_TENSION * np.abs(places[0] - places[1]))
    of_source, of_target = (emitted * nearness for emitted in lexicon.emitted(batch))
    unaligned = lexicon.unaligned(batch)
    of_source /= of_source.sum(axis=0) + unaligned[0].T
    of_target /= (np.einsum("tbs->tb", of_target) + unaligned[1])[:, :, None]
    return of_source, of_target


def _hmm_posteriors(
    lexicon: _Lexicon, batch: _Batch, jumps: tuple[Jumps, Jumps]
) -> tuple[Floats, Floats]:
    """Return the posteriors of the source's words and of the target's, each (T, B, S)."""
    of_source, of_target = lexicon.emitted(batch)
    emitted = map(np.ascontiguousarray, (of_source.T, of_target))
    is_state = ((side > 0).astype(np.float32) for side in (batch.target, batch.source))
    of_source, of_target = map(hmm.posteriors, emitted, lexicon.unaligned(batch), is_state, jumps)
    return of_source.T, of_target


def _link(links: Indices, starts: Indices, words: NDArray[np.int32], posteriors: Floats) -> None:
    """Enter each word's likeliest link. `posteriors` is (B, own positions, other positions)."""
    best = np.where(posteriors.max(axis=2) > _LEAST_POSTERIOR, posteriors.argmax(2) - 1, UNALIGNED)
    rows, positions = np.nonzero(words)
    links[starts[rows] + positions - 1] = best[rows, positions]


def _relative_places(words: NDArray[np.int32]) -> Floats:
    lengths = np.count_nonzero(words, axis=1, keepdims=True)
    places: Floats = ((np.arange(words.shape[1]) - 0.5) / lengths).astype(np.float32)
    return places


def _batched(source: Segments, target: Segments) -> Iterator[Indices]:
    """Group the pairs by their lengths, leaving out those with an empty side."""
    rows = np.flatnonzero(source.lengths * target.lengths)
    # Lengths within about a sixth of each other share a class, which bounds the padding.
    source_class, target_class = (
        (6 * np.log(side.lengths[rows] + 1)).astype(int) for side in (source, target)
    )
    classes = source_class * (target_class.max() + 1) + target_class
    order = np.lexsort((source.lengths[rows], target.lengths[rows], classes))
    for group in np.split(rows[order], np.flatnonzero(np.diff(classes[order])) + 1):
        longest = max(source.lengths[group].max(), target.lengths[group].max()) + 1
        size = max(1, _MOST_MULTIPLICATIONS // longest**2)
        yield from (group[start : start + size] for start in range(0, len(group), size))


def _padded(side: Segments, rows: Indices) -> NDArray[np.int32]:
    lengths = side.lengths[rows]
    positions = np.arange(-1, lengths.max())
    words = side.ids.take(side.starts[rows][:, None] + positions, mode="clip")
    return np.where((positions >= 0) & (positions < lengths[:, None]), words, 0)
