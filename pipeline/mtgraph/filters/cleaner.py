"""Applies the rules and language identification, and counts what each of them drops."""

import polars as pl

from mtgraph.config.settings.base import LanguagePair
from mtgraph.config.settings.clean import Rules
from mtgraph.filters.language_id import LanguageCheck
from mtgraph.filters.rules import surface_rules

_WRONG_LANGUAGE = "wrong-language"


class Cleaner:
    def __init__(self, settings: Rules, languages: LanguagePair) -> None:
        rules = surface_rules(settings)
        self._blame = pl.coalesce(pl.when(bad).then(pl.lit(name)) for name, bad in rules.items())
        self._checks: dict[str, LanguageCheck] = {}
        self.dropped = dict.fromkeys(rules, 0)
        self.unchecked_languages = []
        if settings.language_id:
            self.dropped[_WRONG_LANGUAGE] = 0
            for side, language in (("src", languages.src), ("trg", languages.trg)):
                self._checks[side] = check = LanguageCheck(language)
                if not check.is_known:
                    self.unchecked_languages.append(language)

    def filter(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """The good ones among these normalised pairs."""
        blame = pairs.lazy().select(self._blame).collect().to_series()
        for rule, count in blame.drop_nulls().value_counts().iter_rows():
            self.dropped[rule] += count
        pairs = pairs.filter(blame.is_null())
        for side, check in self._checks.items():
            foreign = check.foreign(pairs[side])
            self.dropped[_WRONG_LANGUAGE] += int(foreign.sum())
            pairs = pairs.filter(~foreign)
        return pairs
