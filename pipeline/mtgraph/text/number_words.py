"""Finds numbers that are not written in digits, since "June" is 6月 and 3 is 三.

Such a number is never required of a translation, because 一 is also "a", and "May" a verb. It only
accounts for digits on the other side.
"""

import functools
import re
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal

from mtgraph.text import notation
from mtgraph.text.notation import EAST_ASIAN_SCALES

_HAN_DIGITS = "零〇一二两兩三四五六七八九"
_HAN_SCALES = "十百千万萬亿億兆"
_HAN_NUMBER = re.compile(f"[{_HAN_DIGITS}{_HAN_SCALES}]{{1,24}}")
_HAN_TERM = re.compile(f"(?=.)([{_HAN_DIGITS}]*)([{_HAN_SCALES}]*)")
_NUMERIC_SIGN = re.compile("[²³¹⁰⁴-⁹₀-₉Ⅰ-ⅿ①-⒛]")
_ENGLISH = (
    "zero one|first|once two|second|twice|double|both three|third four|fourth five|fifth six|sixth "
    "seven|seventh eight|eighth nine|ninth ten|tenth eleven|eleventh twelve|twelfth|dozen "
    "thirteen|thirteenth fourteen|fourteenth fifteen|fifteenth sixteen|sixteenth "
    "seventeen|seventeenth eighteen|eighteenth nineteen|nineteenth"
)
_ENGLISH_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SHORTEST_WORD = 3


def values(text: str, language: str | None) -> list[Decimal]:
    """Returns the values of months, lone scale words, Han numerals and English up to 99."""
    pattern, words = _words(language)
    found = [words[word] for word in pattern.findall(text.lower())]
    found += [Decimal(int(unicodedata.numeric(sign))) for sign in _NUMERIC_SIGN.findall(text)]
    found += [Decimal(30)] * len(re.findall("[点點時时시] ?[半반]", text))
    return found + [_han_value(numeral) for numeral in _HAN_NUMBER.findall(text)]


def add_up(terms: Iterable[tuple[Decimal, Sequence[Decimal]]]) -> Decimal:
    """Sums numbers with scales. A scale multiplies all smaller terms before it, as in 2千500万."""
    sums: list[Decimal] = []
    for value, scales in terms:
        for scale in scales:
            while sums and sums[-1] < scale:
                value += sums.pop()
            value *= scale
        sums.append(value)
    return sum(sums, Decimal(0))


def _han_value(numeral: str) -> Decimal:
    terms = []
    for digits, scales in _HAN_TERM.findall(numeral.replace("两", "二").replace("兩", "二")):
        value = Decimal("".join(str(int(unicodedata.numeric(digit))) for digit in digits) or 1)
        terms.append((value, [EAST_ASIAN_SCALES[scale] for scale in scales]))
    return add_up(terms)


def _english_words() -> dict[str, Decimal]:
    small = {
        name: Decimal(value)
        for value, names in enumerate(_ENGLISH.split())
        for name in names.split("|")
    }
    words = dict(small)
    for tens, name in enumerate(_ENGLISH_TENS.split(), 2):
        words[name] = Decimal(10 * tens)
        words |= {
            f"{name}-{unit}": 10 * tens + value for unit, value in small.items() if value < 10
        }
    return words


@functools.cache
def _words(language: str | None) -> tuple[re.Pattern[str], dict[str, Decimal]]:
    rules = notation.of(language)
    words = {word: scale for word, scale in rules.scales.items() if len(word) >= _SHORTEST_WORD}
    words |= {name: Decimal(month) for name, month in rules.months.items()}
    if (language or "en").partition("_")[0] == "en":
        words |= _english_words()
    alternatives = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
    # A scale word after digits is part of their number.
    scales = "|".join(re.escape(word) for word in rules.scales if word in words)
    return re.compile(rf"(?<!\w)(?!(?<=\d[-\s])(?:{scales})(?!\w))({alternatives})(?!\w)"), words
