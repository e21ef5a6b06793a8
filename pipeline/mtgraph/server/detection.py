"""Tells which of the served languages a text is in."""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import polars as pl
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from mtgraph.filters.language_id import LanguageCheck, likeliest_language
from mtgraph.text import languages
from mtgraph.text.normalize import normalize_line

_SAMPLE_CHARACTERS = 1000


class Guess(NamedTuple):
    language: str
    confidence: float  # from 0 to 100


def guesses(texts: Sequence[str], served: Sequence[str], likely: Sequence[str]) -> list[Guess]:
    """Rank the `likely` ones of the served languages, or name another that is clearly right.

    Identifiers are often wrong about a few words, so it takes a long text to rule them all out.
    """
    sample = normalize_line(" ".join(texts)[:_SAMPLE_CHARACTERS])
    if not any(map(str.isalpha, sample)):
        return [Guess(likely[0], 0.0)]
    by_cld2 = likeliest_language([sample])
    if by_cld2 and all(LanguageCheck(own).foreign(pl.Series([sample]))[0] for own in likely):
        likely = [by_cld2]

    def is_cld2s(language: str) -> bool:
        return by_cld2 is not None and languages.distance(language, by_cld2) is not None

    # py3langid rates every language that it knows, but neither scripts nor countries.
    scores = {_base(label): score for label, score in reversed(_identifier().rank(sample))}
    own = {
        _base(language): scores.get(
            _base(language), (max if is_cld2s(language) else min)(scores.values())
        )
        for language in sorted({*served, *likely}, key=is_cld2s)
    }
    weights = {base: math.exp(score - max(own.values())) for base, score in own.items()}
    ranked = sorted(likely, key=lambda language: (-own[_base(language)], not is_cld2s(language)))
    total = sum(weights.values())
    return [Guess(each, round(100 * weights[_base(each)] / total, 1)) for each in ranked]


@functools.cache
def _base(tag: str) -> str:
    return (languages.canonical(tag) or tag).partition("_")[0]


@functools.cache
def _identifier() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE)
