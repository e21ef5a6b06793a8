"""Finds translations that are clearly in another language, as cautiously as cleaning does."""

import polars as pl

from mtgraph.filters.language_id import LanguageCheck
from mtgraph.metrics.measures.base import Quotient, Sample, Signed
from mtgraph.text.normalize import normalize_lines


def in_another_language(
    translations: list[str], language: str, one_script: bool = False
) -> list[bool]:
    segments = pl.Series(normalize_lines(translations), dtype=pl.String)
    return LanguageCheck(language, one_script).foreign(segments).to_list()


def _measure(sample: Sample) -> Signed:
    texts = sample.translations, sample.test.references[0]
    language = sample.test.language
    # Serbian is held to Cyrillic if most of the references are in it.
    one_script = 2 * sum(in_another_language(list(texts[1]), language, True)) < len(texts[1])
    foreign = [in_another_language(list(text), language, one_script) for text in texts]
    return [(ours > theirs, 1) for ours, theirs in zip(*foreign, strict=True)], "wrong-language:2"


METRIC = Quotient(_measure, scale=100)
