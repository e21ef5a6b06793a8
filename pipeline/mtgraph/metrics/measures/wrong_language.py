"""Finds translations that are clearly in another language, as cautiously as cleaning does."""

import polars as pl

from mtgraph.filters.language_id import LanguageCheck
from mtgraph.metrics.measures.base import Quotient, Sample, Signed
from mtgraph.text.normalize import normalize_lines


def in_another_language(translations: list[str], language: str) -> list[bool]:
    segments = pl.Series(normalize_lines(translations), dtype=pl.String)
    return LanguageCheck(language).foreign(segments).to_list()


def _measure(sample: Sample) -> Signed:
    texts = sample.translations, sample.test.references[0]
    foreign = [in_another_language(list(text), sample.test.language) for text in texts]
    return [(ours > theirs, 1) for ours, theirs in zip(*foreign, strict=True)], "wrong-language:2"


METRIC = Quotient(_measure, scale=100)
