"""The rules that judge a pair by its surface.

Each begins with a quick test that lets most pairs through, mostly on the columns that
`with_surface_columns` adds. Only the few pairs that remain meet the costly tests.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import polars as pl

from mtgraph.config.sections.experiment import Rules
from mtgraph.config.settings.base import LanguagePair
from mtgraph.corpus.frames import SIDES
from mtgraph.filters.near_duplicates import near_duplicate_key
from mtgraph.text import agreement, currencies, messages, number_agreement
from mtgraph.text.messages import comparison
from mtgraph.text.normalize import change_where
from mtgraph.text.scripts import UNSPACED, width

_SRC, _TRG = pl.col("src"), pl.col("trg")
_CHARACTERS_PER_WORD = 6
# Short strings are all over the place: "OK" may well be "In Ordnung".
_LENGTH_SLACK = 12
_SHORTEST_FOR_SHARES = 12
_SHORTEST_COPY = 16
# These only choose the segments that are worth reading. One that is not marked is all prose.
MARKED = messages.MARKED
_MAY_HAVE_URL = r"://|www\."


@dataclass(frozen=True)
class Rule:
    """A pair is bad if it passes all of the tests, which go from cheap to costly."""

    name: str
    tests: list[pl.Expr]
    last: Callable[[str, str], bool] | None = None

    def bad_pairs(self, pairs: pl.DataFrame) -> pl.DataFrame:
        for test in self.tests:
            pairs = pairs.filter(test)
        if self.last and pairs.height:
            sides = pairs["src"].to_list(), pairs["trg"].to_list()
            return pairs.filter(list(map(self.last, *sides)))
        return pairs


def prose(segments: pl.Series, marked: pl.Series) -> pl.Series:
    """Removes the tags, placeholders and addresses, which are in no language.

    Only the `marked` segments can have any. Python reads those that polars cannot settle.
    """

    def without_spans(some: pl.Series) -> pl.Series:
        rest = some.str.replace_all(messages.COMMON, "")
        unsettled = rest.str.contains(MARKED)
        read = [messages.prose(text, "") for text in some.filter(unsettled).to_list()]
        return rest.scatter(unsettled.arg_true(), read) if read else rest

    return change_where(marked, segments, without_spans)


def with_surface_columns(pairs: pl.DataFrame) -> pl.DataFrame:
    have_digits = pairs["src"].str.contains(r"\d")
    asked = have_digits.arg_true()
    have_digits.scatter(asked, pairs["trg"].gather(asked).str.contains(r"\d"))
    return with_segment_columns(pairs, SIDES).with_columns(have_digits=have_digits)


def with_segment_columns(rows: pl.DataFrame, sides: Sequence[str]) -> pl.DataFrame:
    columns: dict[str, pl.Expr | pl.Series] = {}
    for side in sides:
        text = pl.col(side)
        columns[f"{side}_width"] = width(rows[side])
        columns[f"{side}_marked"] = text.str.contains(MARKED)
        columns[f"{side}_symbols"] = text.str.count_matches(r"[^\p{L}\p{M} ]")
    rows = rows.with_columns(**columns)
    return rows.with_columns(
        prose(rows[side], rows[f"{side}_marked"]).alias(f"{side}_prose") for side in sides
    )


def segment_rules(max_words: int, min_letter_share: float, sides: Sequence[str]) -> list[Rule]:
    """Returns the rules that a segment can break by itself, for these columns of segments."""

    def any_side(test: Callable[[str], pl.Expr]) -> pl.Expr:
        return pl.any_horizontal(map(test, sides))

    is_wide = any_side(lambda side: pl.col(f"{side}_width") >= 2 * max_words)
    may_lack_letters = any_side(lambda side: _may_lack_letters(side, min_letter_share))
    few_letters = any_side(lambda side: _few_letters(side, min_letter_share))
    return [
        Rule("empty", [any_side(lambda side: pl.col(f"{side}_width") == 0)]),
        Rule("broken-characters", [any_side(lambda side: pl.col(side).str.contains("\ufffd"))]),
        Rule("too-long", [is_wide, any_side(lambda side: _too_long(side, max_words))]),
        Rule("few-letters", [may_lack_letters, few_letters]),
    ]


def surface_rules(settings: Rules, languages: LanguagePair) -> list[Rule]:
    """Returns the enabled rules in order. A dropped pair is counted under the first it breaks."""
    widths = pl.col("src_width"), pl.col("trg_width")
    longer, shorter = pl.max_horizontal(widths), pl.min_horizontal(widths)
    marked = pl.col("src_marked") | pl.col("trg_marked")
    *first, few_letters = segment_rules(settings.max_words, settings.min_letter_share, SIDES)

    def holds(pattern: str) -> pl.Expr:
        return _either(lambda side: pl.col(side).str.contains(pattern))

    def on_prose(test: Callable[[str, str, str, str], bool]) -> Callable[[str, str], bool]:
        return lambda src, trg: test(
            messages.prose(src), messages.prose(trg), languages.src, languages.trg
        )

    may_be_copy = (longer - shorter <= 3) & (shorter >= _SHORTEST_COPY)
    are_near_duplicates = near_duplicate_key(_SRC) == near_duplicate_key(_TRG)
    have_digits = pl.col("have_digits")
    digits = _SRC.str.extract_all(r"\d+"), _TRG.str.extract_all(r"\d+")
    no_digits_shared = digits[0].list.set_intersection(digits[1]).list.len() == 0
    name_currencies = _names_currency(_SRC, languages.src), _names_currency(_TRG, languages.trg)
    rules = [
        *first,
        Rule("length-ratio", [longer > settings.max_length_ratio * shorter + _LENGTH_SLACK]),
        few_letters,
        Rule("untranslated", [may_be_copy, are_near_duplicates, _is_phrase(pl.col("src_prose"))]),
        Rule("numbers", [have_digits, no_digits_shared], on_prose(number_agreement.share_none)),
        Rule("currencies", [have_digits, *name_currencies], on_prose(currencies.differ)),
        Rule("urls", [marked, holds(_MAY_HAVE_URL)], agreement.urls_differ),
        Rule("placeholders", [marked, ~_have_the_same_common_spans()], comparison.differ),
    ]
    switches = {
        "untranslated": settings.untranslated,
        "numbers": settings.numbers,
        "currencies": settings.numbers,
        "urls": settings.urls,
        "placeholders": settings.placeholders,
    }
    return [rule for rule in rules if switches.get(rule.name, True)]


def _either(test: Callable[[str], pl.Expr]) -> pl.Expr:
    return test("src") | test("trg")


def _have_the_same_common_spans() -> pl.Expr:
    """Tells whether both sides have the same spans, which are all of the commonest kinds."""
    has_others = _either(
        lambda side: pl.col(side).str.replace_all(messages.COMMON, "").str.contains(MARKED)
    )
    ours, theirs = (side.str.extract_all(messages.COMMON) for side in (_SRC, _TRG))
    return ~has_others & (ours == theirs)


def _names_currency(text: pl.Expr, language: str) -> pl.Expr:
    return text.str.to_lowercase().str.contains_any(currencies.names(language))


def _words(text: pl.Expr) -> pl.Expr:
    return text.str.count_matches(" ", literal=True) + 1


def _too_long(side: str, max_words: int) -> pl.Expr:
    text, as_words = pl.col(side), pl.col(f"{side}_width") / _CHARACTERS_PER_WORD
    words = pl.when(text.str.contains(f"[{UNSPACED}]")).then(as_words).otherwise(_words(text))
    return (words > max_words) | (as_words > 3 * max_words)


def _may_lack_letters(side: str, min_share: float) -> pl.Expr:
    text = pl.col(side)
    # Spaces can be up to half of a segment's length.
    symbolic = pl.col(f"{side}_symbols") >= (1 - min_share) * text.str.len_chars() / 2
    return symbolic | pl.col(f"{side}_marked")


def _few_letters(side: str, min_share: float) -> pl.Expr:
    text = pl.col(f"{side}_prose")
    visible = text.str.len_chars() + 1 - _words(text)
    letters = visible - text.str.count_matches(r"[^\p{L}\p{M} ]")
    too_few = (letters < min_share * visible) & (visible >= _SHORTEST_FOR_SHARES)
    return (too_few | (letters == 0)) & (min_share > 0)


def _is_phrase(words: pl.Expr) -> pl.Expr:
    return (words.str.count_matches(r"\p{L}{2,}") >= 3) | words.str.contains(f"[{UNSPACED}]")
