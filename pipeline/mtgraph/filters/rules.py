"""The rules that judge a pair by its surface. Each is an expression that is true of bad pairs."""

import polars as pl

from mtgraph.config.settings.clean import Rules
from mtgraph.filters.scripts import UNSPACED

_SRC, _TRG = pl.col("src"), pl.col("trg")
_CHARACTERS_PER_WORD = 6
# Short strings are all over the place: "OK" may well be "In Ordnung".
_LENGTH_SLACK = 12
_SHORTEST_FOR_SHARES = 12
_SHORTEST_COPY_IN_WORDS = 4
_DENSE = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Ethiopic}]"


def surface_rules(settings: Rules) -> dict[str, pl.Expr]:
    """In the order in which they get the blame for a pair."""
    longer = pl.max_horizontal(width(_SRC), width(_TRG))
    shorter = pl.min_horizontal(width(_SRC), width(_TRG))
    return {
        "empty": (_SRC == "") | (_TRG == ""),
        "broken-characters": _SRC.str.contains("\ufffd") | _TRG.str.contains("\ufffd"),
        "too-long": _too_long(_SRC, settings.max_words) | _too_long(_TRG, settings.max_words),
        "length-ratio": longer > settings.max_length_ratio * shorter + _LENGTH_SLACK,
        "few-letters": _few_letters(_SRC, settings.min_letter_share)
        | _few_letters(_TRG, settings.min_letter_share),
        "untranslated": (_SRC == _TRG) & (_words(_SRC) >= _SHORTEST_COPY_IN_WORDS),
    }


def width(text: pl.Expr) -> pl.Expr:
    """Length in Latin letters or their equal. An ideograph or a syllable says as much as 2.5."""
    return text.str.len_chars() + 1.5 * text.str.count_matches(_DENSE)


def _words(text: pl.Expr) -> pl.Expr:
    return text.str.count_matches(" ", literal=True) + 1


def _too_long(text: pl.Expr, max_words: int) -> pl.Expr:
    as_words = width(text) / _CHARACTERS_PER_WORD
    unspaced = text.str.contains(f"[{UNSPACED}]")
    words = pl.when(unspaced).then(as_words).otherwise(_words(text))
    return (words > max_words) | (as_words > 3 * max_words)


def _few_letters(text: pl.Expr, min_share: float) -> pl.Expr:
    visible = text.str.len_chars() + 1 - _words(text)
    letters = visible - text.str.count_matches(r"[^\p{L}\p{M} ]")
    return (letters < min_share * visible) & ((visible >= _SHORTEST_FOR_SHARES) | (letters == 0))
