"""Finds an amount of money whose currency was changed in translation, as from $40 to 40 Euro."""

import functools
import itertools
import re
from collections import Counter, defaultdict

from babel import Locale
from babel.numbers import get_currency_name

from mtgraph.text import notation, numbers
from mtgraph.text.notation import joins_next_word

# The currencies that are recognised by name, in every language that CLDR has.
_COMMON = (
    "USD EUR GBP JPY CNY CHF INR RUB KRW BRL MXN CAD AUD TRY PLN UAH SEK NOK DKK CZK HUF ILS THB"
)
# Signs and short names stand for every currency that has one of these words in its English name.
_SIGNS = {
    "$": "dollar peso real córdoba escudo pataca",
    "€": "euro",
    "£": "pound lira",
    "¥": "yen yuan",
    "￥": "yen yuan",
    "₹": "rupee",
    "₽": "ruble",
    "₩": "won",
    "₺": "lira",
    "₴": "hryvnia",
    "₪": "shekel",
    "฿": "baht",
    "zł": "zloty",
    "руб": "ruble",
    "元": "yuan dollar yen",
    "円": "yen",
    "ドル": "dollar",
    "ポンド": "pound",
}
_SHORTEST_NAME = 3  # in a script with spaces
_CONTEXT = 40
_PLURAL_SAMPLES = (None, 1, 2, 3, 5, 11, 100)


def differ(source: str, translation: str, src: str, trg: str) -> bool:
    """Tells whether an amount is on both sides, but in no currency that the two could share."""
    named = itertools.product(_named_in(source, src), _named_in(translation, trg))
    if not any(ours.isdisjoint(theirs) for ours, theirs in named):
        return False  # Reading the numbers would take far longer.
    ours, theirs = _amounts(source, src), _amounts(translation, trg)
    return any(ours[value].isdisjoint(theirs[value]) for value in ours.keys() & theirs.keys())


def names(language: str) -> list[str]:
    """Returns the signs, codes and names, in lower case. A text without one has no amount."""
    return sorted(_codes_by_name(language))


def _named_in(text: str, language: str) -> list[set[str]]:
    """Returns the currencies that each sign or name in the text may mean."""
    codes, lower = _codes_by_name(language), text.lower()
    return [codes[name] for name in codes if name in lower and _pattern_of(name).search(lower)]


def _amounts(text: str, language: str) -> dict[object, set[str]]:
    before, after = _patterns(language)
    codes, amounts = _codes_by_name(language), defaultdict[object, set[str]](set)
    for number in numbers.read(text, language):
        found = (
            before.search(text[max(0, number.start - _CONTEXT) : number.start].lower()),
            after.match(text[number.end : number.end + _CONTEXT].lower()),
        )
        for match in filter(None, found):
            for value in number.values:
                amounts[value] |= codes[match[1]]
    return amounts


@functools.cache
def _pattern_of(name: str) -> re.Pattern[str]:
    is_word = name[0].isalpha() and not joins_next_word(name)
    escaped = re.escape(name)
    return re.compile(rf"(?<![^\W\d]){escaped}(?![^\W\d])" if is_word else escaped)


@functools.cache
def _patterns(language: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Returns the patterns of a currency before a number, and after it."""
    longest_first = sorted(names(language), key=len, reverse=True)
    alternatives = [_pattern_of(name).pattern for name in longest_first]
    name = f"({'|'.join(alternatives)})"
    # A short word may come between, as in "40 US dollars" and "2 millions d'euros".
    return re.compile(rf"{name}\s?$"), re.compile(rf"\.?[-\s]?(?:[a-z]{{1,2}}[-\s'’]?)??{name}")


@functools.cache
def _codes_by_name(language: str) -> dict[str, set[str]]:
    english = _codes_by_word(Locale("en"))
    codes = defaultdict[str, set[str]](set)
    for sign, units in _SIGNS.items():
        codes[sign].update(*(english[unit] for unit in units.split()))
    for locale in filter(None, [Locale("en"), notation.locale_of(language)]):
        by_word = _codes_by_word(locale)
        for code in _COMMON.split():
            codes[code.lower()].add(code)
            for words in _names_as_words(code, locale):
                # The unit is the word that most currencies share: "dollar" in "US dollar".
                counts = Counter({word: len(by_word[word]) for word in words})
                for word in words:
                    if counts[word] == max(counts.values()):
                        codes[word] |= by_word[word]
    return dict(codes)


@functools.cache
def _codes_by_word(locale: Locale) -> dict[str, set[str]]:
    codes = defaultdict(set)
    for code in locale.currencies.keys() | set(_COMMON.split()):
        for words in _names_as_words(code, locale):
            for word in words:
                codes[word].add(code)
    return codes


def _names_as_words(code: str, locale: Locale) -> list[list[str]]:
    counts = _PLURAL_SAMPLES if code in _COMMON else _PLURAL_SAMPLES[:3]
    return [
        [
            word
            for word in re.split(r"[-\s()]+", name.lower())
            if len(word) >= _SHORTEST_NAME or joins_next_word(word)
        ]
        for name in {get_currency_name(code, count, locale) for count in counts}
    ]
