"""Finds the sentences that repeat each other or another text, from their hashes alone."""

import itertools
import re
from collections.abc import Iterable

import numpy as np
import polars as pl
from numpy.typing import NDArray

from mtgraph.config.settings.base import LanguagePair
from mtgraph.corpus.segments import Corpus, batched, read_segments
from mtgraph.filters.near_duplicates import near_duplicate_hashes
from mtgraph.text import documents
from mtgraph.text.normalize import normalize

Hashes = NDArray[np.uint64]

_PARTS = 64  # sorted one at a time, since sorting takes several times the memory of its keys
_MARKUP = re.compile(r"</?[A-Za-z][^<>]*>|\[\d+\]")  # tags, and the marks of footnotes
_STOP = re.compile(r"[.!?…。！？؟।]+(?=\W*\w)")
_MOST_PIECES = 4  # of one sentence, whose abbreviations have stops too
_FEWEST_BYTES = 10  # of a piece that can be told from a word or a number


def hashes_of(segments: Iterable[str], count: int) -> Hashes:
    """Return a hash for each of `count` segments. Near duplicates get the same."""
    hashes, start = np.empty(count, np.uint64), 0
    for batch in batched(segments):
        hashes[start : start + len(batch)] = near_duplicate_hashes(pl.Series(batch), seed=0)
        start += len(batch)
    return hashes


def reserved_hashes(corpora: Iterable[Corpus], languages: LanguagePair, more: list[str]) -> Hashes:
    """Hash both sides of the validation and test sets: each segment, and each of its sentences.

    `more` are further references, in the target language.
    """
    texts: list[tuple[Iterable[str], str]] = [(more, languages.trg)]
    for corpus in corpora:
        texts += [(read_segments(corpus.src), languages.src)]
        texts += [(read_segments(corpus.trg), languages.trg)]
    found = (
        [segment, *documents.sentences_of(segment, language)]
        for segments, language in texts
        for segment in segments
    )
    reserved = normalize(pl.Series(list(itertools.chain.from_iterable(found)), dtype=pl.String))
    return np.unique(hashes_of(reserved, len(reserved)))


def are_among(hashes: Hashes, known: Hashes) -> NDArray[np.bool_]:
    """`known` must be sorted."""
    found = np.zeros(len(hashes), np.bool_)
    for start in range(0, len(hashes) if len(known) else 0, step := 1 << 16):
        part = hashes[start : start + step]
        found[start : start + step] = known.take(known.searchsorted(part), mode="clip") == part
    return found


def hold_any(segments: list[str], known: Hashes) -> NDArray[np.bool_]:
    """Mark the segments that hold a known sentence within markup, or beside other sentences.

    The splitter leaves those whole where it is in doubt, as in text without capitals.
    """
    rows, parts = [], []
    for row, segment in enumerate(segments):
        plain = _MARKUP.sub(" ", segment)
        if len(pieces := _STOP.split(plain)) == 1 and plain == segment:
            continue
        for start, length in itertools.product(range(len(pieces)), range(1, _MOST_PIECES + 1)):
            if len((part := ".".join(pieces[start : start + length])).encode()) >= _FEWEST_BYTES:
                rows.append(row)
                parts.append(part)
    found = np.zeros(len(segments), np.bool_)
    found[np.array(rows, np.int64)[are_among(hashes_of(parts, len(parts)), known)]] = True
    return found


def are_repeats(hashes: Hashes, among: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Mark each of the chosen hashes that an earlier chosen one equals."""
    repeats, parts = among.copy(), hashes.view(np.uint8)[::8] % _PARTS
    for part in range(_PARTS):
        rows = np.flatnonzero((parts == part) & among)
        repeats[rows[np.unique(hashes[rows], return_index=True)[1]]] = False
    return repeats
