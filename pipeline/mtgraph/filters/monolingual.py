"""Cleans text in one language, by those of the rules that need no translation."""

import functools
from typing import NamedTuple

import polars as pl

from mtgraph.config.settings.clean_mono import Settings
from mtgraph.filters.language_id import LanguageCheck
from mtgraph.filters.repair import repair
from mtgraph.filters.rules import segment_rules, with_segment_columns
from mtgraph.text.normalize import normalize

SAMPLES_PER_RULE = 5
_SIDE = "text"
_LONGEST_SAMPLE = 300


class CleanedText(NamedTuple):
    kept: list[str]
    dropped: dict[str, int]  # by rule, like `samples`
    samples: dict[str, list[str]]


def clean(settings: Settings, sentences: list[str]) -> CleanedText:
    text, rules = pl.Series(_SIDE, sentences, pl.String), settings.rules
    if rules and rules.repair:
        text = repair(text, settings.language)
    rows = with_segment_columns(normalize(text).to_frame(_SIDE).with_row_index(), [_SIDE])
    if rules:
        tests = segment_rules(rules.max_words, rules.min_letter_share, [_SIDE])
    else:
        tests = [rule for rule in segment_rules(1, 0, [_SIDE]) if rule.name == "empty"]
    bad = {}
    for rule in tests:
        bad[rule.name] = rule.bad_pairs(rows)
        rows = rows.filter(~pl.col("index").is_in(bad[rule.name]["index"].implode()))
    if rules and rules.language_id:
        is_foreign = language_check(settings).foreign(rows[f"{_SIDE}_prose"])
        bad["wrong-language"], rows = rows.filter(is_foreign), rows.filter(~is_foreign)
    samples = {
        reason: own[_SIDE].head(SAMPLES_PER_RULE).str.head(_LONGEST_SAMPLE).to_list()
        for reason, own in bad.items()
    }
    return CleanedText(rows[_SIDE].to_list(), {r: own.height for r, own in bad.items()}, samples)


@functools.cache
def language_check(settings: Settings) -> LanguageCheck:
    return LanguageCheck(settings.language, bool(settings.rules and settings.rules.one_script))
