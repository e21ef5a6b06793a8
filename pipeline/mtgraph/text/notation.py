"""How each language writes numbers: its separators, scale words and months, from CLDR."""

import functools
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal

from babel import Locale, UnknownLocaleError
from babel.numbers import get_decimal_symbol, get_group_symbol

# CLDR has the words that a program would print. People also write these.
_FURTHER_EXPONENTS = {
    "en": {"hundred": 2, "lakh": 5, "lac": 5, "crore": 7, "mn": 6, "mln": 6, "bn": 9, "tn": 12},
    "de": {"hundert": 2, "tsd": 3, "mill": 6},
    "es": {"millardo": 9},
    "hi": {"हजार": 3, "मिलियन": 6, "करोड": 7, "बिलियन": 9, "ट्रिलियन": 12},
}
_EAST_ASIAN_EXPONENTS = {
    "十百千万": 1,
    "십백천만": 1,
    "萬": 4,
    "亿": 8,
    "億": 8,
    "억": 8,
    "兆": 12,
    "조": 12,
}
EAST_ASIAN_SCALES = {
    character: Decimal(10) ** exponent
    for characters, first in _EAST_ASIAN_EXPONENTS.items()
    for exponent, character in enumerate(characters, first)
}
# These also begin units and other words, as in 千克 (kilogram) and 兆瓦 (megawatt).
_NO_SCALE = "千[克米瓦卡焦赫伏]|百分|兆[瓦字赫比帕]"
_JOINING_SCRIPTS = (
    "CJK",
    "HIRAGANA",
    "KATAKANA",
    "HANGUL",
    "THAI",
    "LAO",
    "KHMER",
    "MYANMAR",
    "TIBETAN",
)
_SHORTEST_STEM = 3
_LONGEST_ABBREVIATION = 2
_WORD_END = r"(?![^\W\d])"


@dataclass(frozen=True)
class Notation:
    """A language's way to write numbers. Words are in lower case."""

    decimal: str | None  # None if the language is unknown, like `group`
    group: str | None
    scales: dict[str, Decimal]
    scale_after: re.Pattern[str]  # matches right after a number; groups `word` and `ending`
    scale_before: re.Pattern[str] | None  # as in Swahili's "milioni 5"
    months: dict[str, int]

    def is_certain(self, scale: re.Match[str]) -> bool:
        """Tells whether a match can be nothing but a scale, unlike "5 m" and "5 millionaires"."""
        word = scale["word"]
        is_short = word.isascii() and len(word) <= _LONGEST_ABBREVIATION and word != "bn"
        return not is_short and not scale["ending"]


def joins_next_word(word: str) -> bool:
    """Tells whether a word need not end at a space: its script has none, or joins on particles."""
    return bool(word) and unicodedata.name(word[-1], "").startswith(_JOINING_SCRIPTS)


@functools.cache
def locale_of(language: str | None) -> Locale | None:
    """Returns CLDR's data for a canonical code, without its region if CLDR lacks that."""
    subtags = language.split("_") if language else []
    while subtags:
        try:
            return Locale.parse("_".join(subtags))
        except (UnknownLocaleError, ValueError):
            subtags.pop()
    return None


@functools.cache
def of(language: str | None) -> Notation:
    """Returns a language's notation. An unknown language has English words and any separators."""
    locale = locale_of(language)
    before, after = _scale_words(locale) if locale else ({}, {})
    # English words are borrowed everywhere, and a language's own meaning of one comes first.
    after = _scale_words(Locale("en"))[1] | after | EAST_ASIAN_SCALES
    decimal, group = (
        (get_decimal_symbol(locale), get_group_symbol(locale)) if locale else (None, None)
    )
    return Notation(
        decimal,
        group,
        before | after,
        re.compile(rf"(?:-|\s{{0,2}})[多余餘여]?(?!{_NO_SCALE}){_any_scale(after)}", re.IGNORECASE),
        re.compile(rf"\b{_any_scale(before)}\s$", re.IGNORECASE) if before else None,
        _months(locale or Locale("en")),
    )


def _scale_words(locale: Locale) -> tuple[dict[str, Decimal], dict[str, Decimal]]:
    """Returns the words before a number and those after it, from patterns such as "00 Mio'.'"."""
    before, after = {}, {}
    for length in ("short", "long"):
        for patterns in locale.compact_decimal_formats[length].values():
            for magnitude, pattern in patterns.items():
                positive = " ".join(re.sub(r";.*|['\u200e\u200f]", "", pattern.pattern).split())
                if found := re.fullmatch(r"(\D*?) ?(0+) ?(\D*?)\.?", positive.lower()):
                    scale = Decimal(magnitude) / 10 ** (len(found[2]) - 1)
                    if found[1] and not found[3]:
                        before[found[1]] = scale
                    elif found[3] and not found[1]:
                        after[found[3]] = scale
    further = _FURTHER_EXPONENTS.get(locale.language, {})
    after |= {word: Decimal(10) ** exponent for word, exponent in further.items()}
    if locale.language == "en":
        after |= {f"{word}s": after[word] for word in ("lakh", "crore", "million", "billion")}
    # Cases change a word's last vowel: Russian "тысяча" is "тысячу" too.
    stems = {word[:-1]: scale for word, scale in after.items() if len(word) > _SHORTEST_STEM + 2}
    return before, stems | after


def _any_scale(words: dict[str, Decimal]) -> str:
    alternatives = defaultdict(list)
    for word in sorted(words, key=lambda word: (-len(word), word)):
        is_unspaced = joins_next_word(word)
        kind = "unspaced" if is_unspaced else "stem" if len(word) >= _SHORTEST_STEM else "short"
        alternatives[kind].append(re.escape(word).replace(r"\ ", r"\s"))
    unspaced, stem, short = (
        "|".join(alternatives[kind]) or "(?!)" for kind in ("unspaced", "stem", "short")
    )
    word = rf"(?P<word>{unspaced}|(?P<stem>{stem})|(?:{short}){_WORD_END})"
    return rf"{word}(?P<ending>(?(stem)[^\W\d]*))"


def _months(locale: Locale) -> dict[str, int]:
    return {
        name.lower().rstrip("."): month
        for context in ("format", "stand-alone")
        for width in ("abbreviated", "wide")
        for month, name in locale.months[context][width].items()
        if not re.search(r"\d", name)
    }
