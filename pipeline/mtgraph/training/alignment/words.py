"""Groups pieces into lower-cased words, which align better than pieces do.

A word is a run of letters and digits. A sign, a slot, and a piece in a script without spaces each
count as a word of their own.
"""

import re
from typing import NamedTuple

import numpy as np
import polars as pl

from mtgraph.models.tokenizers.vocabulary import EOS, Vocabulary
from mtgraph.text.scripts import UNSPACED
from mtgraph.training.alignment.base import Indices
from mtgraph.training.data.tokens import Segments

_SPACE = "▁"
_BYTE = re.compile(r"<0x([0-9A-F]{2})>")
_IN_A_WORD = rf"^[[\w--_]--[{UNSPACED}]]+$"
# In UTF-8, these bytes continue a character, and these begin a letter of most spaced scripts.
_CONTINUING_BYTES, _LETTER_BYTES = range(0x80, 0xC0), range(0xC3, 0xE2)
_ODD = np.uint64(0x9E3779B97F4A7C15)


class Words(NamedTuple):
    """The words of some segments. The end-of-sentence token belongs to no word."""

    segments: Segments  # of the words' numbers
    first_pieces: Indices  # the index of each word's first piece, among all the segments' pieces
    sizes: Indices  # in pieces


class WordSplitter:
    def __init__(self, vocabulary: Vocabulary) -> None:
        pieces = vocabulary.pieces()
        self._spellings = list(map(_spelling, pieces))
        texts = pl.Series([spelling.decode(errors="replace") for spelling in self._spellings])
        byte = np.array([own[0] if len(own) == 1 else 0 for own in self._spellings])
        self._opens = np.array([piece.startswith(_SPACE) for piece in pieces])
        self._is_space = np.array([piece == _SPACE for piece in pieces])
        self._continues = np.isin(byte, _CONTINUING_BYTES)
        self._is_letter = texts.str.contains(_IN_A_WORD).to_numpy() | np.isin(byte, _LETTER_BYTES)

    def split(self, segments: Segments, numbers: dict[str, int]) -> Words:
        """Return the words. `numbers` holds each word's number, and gets those that it lacks."""
        ids = segments.ids
        starts = self._word_starts(segments)
        sizes = np.diff(starts, append=len(ids))
        # Only one occurrence of each sequence of pieces is spelt out. A hash finds the others.
        offsets = (np.arange(len(ids)) - np.repeat(starts, sizes)).astype(np.uint64)
        mixed = ((offsets << np.uint64(32)) + ids.astype(np.uint64) + np.uint64(1)) * _ODD
        hashes = np.add.reduceat((mixed ^ (mixed >> np.uint64(29))) * _ODD, starts)
        _, examples, kinds = np.unique(hashes, return_index=True, return_inverse=True)
        spans = zip(starts[examples].tolist(), sizes[examples].tolist(), strict=True)
        texts = (self._spelt(ids[start : start + size].tolist()) for start, size in spans)
        numbered = np.array([numbers.setdefault(t, len(numbers) + 1) for t in texts], np.int32)

        is_word = ids[starts] != EOS
        lengths = np.diff(np.searchsorted(starts[is_word], segments.starts), append=is_word.sum())
        return Words(Segments(numbered[kinds[is_word]], lengths), starts[is_word], sizes[is_word])

    def _word_starts(self, segments: Segments) -> Indices:
        ids = segments.ids
        characters = np.flatnonzero(~self._continues[ids])
        this = ids[characters]
        before = np.roll(this, 1)
        joins = (self._is_letter[before] & self._is_letter[this]) | self._is_space[before]
        is_start = np.zeros(len(ids), bool)
        is_start[characters] = self._opens[this] | ~joins | (this == EOS)
        is_start[segments.starts] = True
        return np.flatnonzero(is_start)

    def _spelt(self, ids: list[int]) -> str:
        spelling = b"".join([self._spellings[id_] for id_ in ids])
        return spelling.decode(errors="replace").casefold()


def _spelling(piece: str) -> bytes:
    byte = _BYTE.fullmatch(piece)
    return bytes.fromhex(byte[1]) if byte else piece.removeprefix(_SPACE).encode()
