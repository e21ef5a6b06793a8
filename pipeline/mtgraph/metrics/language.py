"""Which translations are clearly not in the target language, as cautiously as in cleaning."""

import polars as pl

from mtgraph.filters.language_id import LanguageCheck
from mtgraph.text.normalize import normalize_lines


def in_another_language(translations: list[str], language: str) -> list[bool]:
    segments = pl.Series(normalize_lines(translations), dtype=pl.String)
    return LanguageCheck(language).foreign(segments).to_list()
