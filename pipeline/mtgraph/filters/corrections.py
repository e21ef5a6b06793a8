"""Corrections are pairs that must be learned, and that replace all others with their sources."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import polars as pl

from mtgraph.config.settings.base import LanguagePair
from mtgraph.corpus.frames import SIDES, frame_of
from mtgraph.corpus.segments import Pair
from mtgraph.filters.near_duplicates import near_duplicate_key
from mtgraph.text import sentences
from mtgraph.text.normalize import normalize_pairs


@dataclass(frozen=True)
class Corrections:
    pairs: pl.DataFrame  # one for each source
    to_learn: pl.DataFrame  # those, after their single sentences, which a translator asks for
    unaligned: int  # the pairs whose several sentences do not match their translation's
    empty: int  # the pairs that were left out for lack of a side
    overruled: int  # and those whose source has another correction further on

    @classmethod
    def of(cls, given: Iterable[Pair], languages: LanguagePair) -> Self:
        read = normalize_pairs(frame_of(given))
        whole = read.filter(pl.all_horizontal(pl.col(SIDES) != ""))
        last = whole.unique("src", keep="last", maintain_order=True)
        split = [
            (_sentences(src, languages.src), _sentences(trg, languages.trg))
            for src, trg in last.iter_rows()
        ]
        several = [sides for sides in split if len(sides[0]) > 1]
        aligned = [sides for sides in several if len(sides[0]) == len(sides[1])]
        parts = frame_of(pair for sides in aligned for pair in zip(*sides, strict=True))
        return cls(
            pairs=last,
            to_learn=pl.concat([parts, last]).unique("src", keep="last", maintain_order=True),
            unaligned=len(several) - len(aligned),
            empty=read.height - whole.height,
            overruled=whole.unique().height - last.height,
        )

    def without_their_sources(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """Return the pairs whose source is not corrected, in any case or punctuation."""
        if self.pairs.is_empty() or pairs.is_empty():
            return pairs
        key = near_duplicate_key(pl.col("src"))
        return pairs.filter(~key.is_in(self.to_learn.select(key).to_series().implode()))


def _sentences(text: str, language: str) -> list[str]:
    return [part.strip() for part in sentences.cut(text, sentences.starts(text, language))]
