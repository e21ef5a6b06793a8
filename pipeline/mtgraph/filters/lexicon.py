"""Word translation probabilities in both directions (IBM model 1), over flat arrays.

A *link* is one source token with one target token of the same pair. All the work is done on
arrays of links, so there is no loop over sentences.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from mtgraph.filters.hash_index import HashIndex
from mtgraph.text.scripts import UNSPACED

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

_STEM_LETTERS = 5  # cutting words short lets a small corpus generalise over endings
_MOST_TOKENS = 80
_WORD = rf"[\p{{L}}\p{{M}}\p{{N}}--[{UNSPACED}]]"
_TOKEN = rf"[{UNSPACED}]|{_WORD}+"
_ITERATIONS = 5
_SMOOTHING = 1.0  # imagined occurrences of each word, which translate to any word
_LEAST_PROBABILITY = 0.003


def stems(segments: pl.Series) -> tuple[pl.Series, Integers]:
    """Returns all tokens, and each segment's count. In unspaced scripts, a character is a token."""
    lists = segments.str.to_lowercase().str.extract_all(_TOKEN).list.head(_MOST_TOKENS)
    tokens = lists.explode().drop_nulls().str.head(_STEM_LETTERS)
    return tokens, lists.list.len().cast(pl.Int64).to_numpy()


def index_of(vocabulary: pl.Series) -> HashIndex:
    """Gives each word's id by its hash, and 0 for a word outside the vocabulary."""
    return HashIndex(vocabulary.hash().to_numpy())


@dataclass(frozen=True)
class Side:
    """The tokens of many segments, end to end."""

    ids: Integers
    spellings: NDArray[np.uint64]  # hashes, which also match tokens outside the vocabulary
    lengths: Integers

    @classmethod
    def of(cls, segments: pl.Series, vocabulary: HashIndex) -> Self:
        tokens, lengths = stems(segments)
        spellings = tokens.hash().to_numpy()
        return cls(vocabulary.find(spellings).astype(np.int64), spellings, lengths)

    @cached_property
    def segment_of_token(self) -> Integers:
        return np.repeat(np.arange(len(self.lengths)), self.lengths)


def links(src: Side, trg: Side) -> tuple[Integers, Integers]:
    """Returns the position in `src.ids` and in `trg.ids` of every link."""
    partners = np.repeat(trg.lengths, src.lengths)  # for each source token
    first_partner = np.repeat(np.cumsum(trg.lengths) - trg.lengths, src.lengths)
    trg_positions = np.repeat(first_partner - (np.cumsum(partners) - partners), partners)
    trg_positions += np.arange(len(trg_positions))
    return np.repeat(np.arange(len(src.ids)), partners), trg_positions


@dataclass(frozen=True)
class Lexicon:
    """Axis 0 of the last two arrays is the side that is given: source, then target."""

    keys: Integers  # source id * vocabulary size + target id
    probabilities: NDArray[np.float32]  # (2, keys): of the other side's word
    counts: NDArray[np.float32]  # (2, vocabulary size): occurrences

    def look_up(self, src: Side, trg: Side, positions: tuple[Integers, Integers]) -> Floats:
        """Returns each link's translation probability, in a row for each direction."""
        keys = (src.ids * self.counts.shape[1]).take(positions[0]) + trg.ids.take(positions[1])
        index, padded = self._table
        return padded.take(index.find(keys.view(np.uint64)), axis=1)

    @cached_property
    def _table(self) -> tuple[HashIndex, Floats]:
        padded = np.pad(self.probabilities, [(0, 0), (1, 0)]).astype(np.float64)
        return HashIndex(self.keys.view(np.uint64)), padded

    def background(self, side: int) -> Floats:
        """Returns each word's probability when nothing is known of the other side."""
        counts: Floats = self.counts[side].astype(np.float64) + 0.5
        return counts / float(counts.sum())

    def ignorance(self, side: int) -> Floats:
        """Returns the part of each word's translations that smoothing leaves to the background."""
        counts: Floats = self.counts[side].astype(np.float64)
        return _SMOOTHING / (counts + _SMOOTHING)


def cross_fit(src: Side, trg: Side, size: int, folds: Integers, count: int) -> Iterator[Lexicon]:
    """Yields, for each fold, the lexicon of all the pairs outside it."""
    positions = links(src, trg)
    keys, key_of_link = np.unique(
        src.ids[positions[0]] * size + trg.ids[positions[1]], return_inverse=True
    )
    word_of_key = np.divmod(keys, size)
    fold_of_token = [folds[side.segment_of_token] for side in (src, trg)]
    for fold in range(count):
        used = fold_of_token[0][positions[0]] != fold
        counts = [
            np.bincount(side.ids[token_folds != fold], minlength=size)
            for side, token_folds in zip((src, trg), fold_of_token, strict=True)
        ]
        probabilities = np.stack(
            [
                _expectation_maximization(key_of_link[used], positions[1 - given][used], words)
                for given, words in enumerate(word_of_key)
            ]
        )
        kept = probabilities.max(axis=0) >= _LEAST_PROBABILITY
        yield Lexicon(keys[kept], probabilities[:, kept].astype("f4"), np.array(counts, "f4"))


def _expectation_maximization(
    key_of_link: Integers, explained_token: Integers, given_word_of_key: Integers
) -> Floats:
    probabilities = np.ones(len(given_word_of_key))
    for _ in range(_ITERATIONS):
        weights = probabilities[key_of_link]
        weights /= np.bincount(explained_token, weights)[explained_token]
        expected = np.bincount(key_of_link, weights, minlength=len(probabilities))
        totals = np.bincount(given_word_of_key, expected) + _SMOOTHING
        probabilities = expected / totals[given_word_of_key]
    return probabilities
