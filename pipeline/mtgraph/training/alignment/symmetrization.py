"""Joins the links of the two directions, and turns links of words into links of pieces."""

import numpy as np
from numpy.typing import NDArray

from mtgraph.training.alignment.base import DirectedLinks, Indices
from mtgraph.training.alignment.words import Words
from mtgraph.training.data.alignments import UNALIGNED
from mtgraph.training.data.tokens import Segments

_GROWTH = 2  # how many words a link may lie from one on which the directions agree


def source_spans(
    links: DirectedLinks, source: Segments, target: Segments
) -> tuple[Indices, Indices]:
    """Return each target word's first and last source word, among all words, or `UNALIGNED`.

    The links on which both directions agree grow into their neighbours, much as in Koehn's
    grow-diag-final-and, except that a target word's source words are always adjacent.
    """
    # Both arrays end in a spare element, which is what the index `UNALIGNED` reads.
    to_source = _among_all(links.of_target, target.spread(source.starts))
    to_target = _among_all(links.of_source, source.spread(target.starts))
    words = np.arange(len(to_source))
    is_mutual = to_target[to_source] == words
    first = np.where(is_mutual, to_source, UNALIGNED)
    last = first.copy()

    for _ in range(_GROWTH):  # "baseball player" is one "Baseballspieler"
        first -= to_target[np.maximum(first - 1, UNALIGNED)] == words
        last += (last >= 0) & (to_target[last + 1] == words)
    is_covered = np.zeros(len(to_target), bool)
    for offset in range(2 * _GROWTH + 1):
        is_covered[np.minimum(first + offset, last)] = True

    def accept(chosen: NDArray[np.bool_]) -> None:
        chosen &= first == UNALIGNED
        first[chosen] = last[chosen] = to_source[chosen]

    for _ in range(_GROWTH):  # and the reverse
        accept((np.roll(last, 1) == to_source) | (np.roll(first, -1) == to_source))
    accept(~is_covered[to_source])
    return first[:-1], last[:-1]


def piece_links(
    spans: tuple[Indices, Indices], words: tuple[Words, Words], pieces: tuple[Segments, Segments]
) -> Segments:
    """Return the source position of each target piece. The two ends of a pair are linked.

    A word's pieces are spread evenly over those of its source words. So a number or a name that is
    copied is linked piece by piece, and a long word weighs no more for each piece than a short one.
    """
    (source_words, target_words), (source, target) = words, pieces
    linked = np.flatnonzero(spans[0] != UNALIGNED)
    first, last = spans[0][linked], spans[1][linked]
    start = source_words.first_pieces[first]
    size = source_words.first_pieces[last] + source_words.sizes[last] - start

    own_sizes = target_words.sizes[linked]
    word = np.repeat(np.arange(len(linked)), own_sizes)
    offset = np.arange(len(word)) - (own_sizes.cumsum() - own_sizes)[word]
    piece = target_words.first_pieces[linked][word] + offset
    links = np.full(len(target.ids), UNALIGNED, np.int32)
    among_all = start[word] + offset * size[word] // own_sizes[word]
    links[piece] = among_all - target.spread(source.starts)[piece]
    links[target.lengths.cumsum() - 1] = source.lengths - 1
    return Segments(links, target.lengths)


def _among_all(positions: Indices, starts: Indices) -> Indices:
    return np.append(np.where(positions == UNALIGNED, UNALIGNED, starts + positions), UNALIGNED)
