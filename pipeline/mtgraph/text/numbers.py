"""Reads the numbers of a text by value, in the notation of its language.

The text has to be prose: digits in placeholders and addresses are not numbers. A language is a
canonical code, or None if it is unknown.
"""

import itertools
import re
import unicodedata
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from mtgraph.text import notation, number_words
from mtgraph.text.notation import Notation

# A value is text where the digits make no single number, as in the version 1.2.3.
Values = frozenset[Decimal | str]

_SEPARATORS = str.maketrans("．：٬’\u00a0\u202f\u2009", ".:''   ")
_ARABIC_DECIMAL = "٫"
_FRACTIONS = "¼½¾⅓⅔⅛⅜⅝⅞"
_NUMBER = re.compile(
    rf"(?:\d{{1,9}} ?)?[{_FRACTIONS}]"
    r"|(?:[1-9]\d{0,2}(?: \d{3}(?!\d))+|[1-9]\d{0,2}(?:['，]\d{3}(?!\d))+|(?<![^\s(])\.\d+|\d+)"
    r"(?:[.,٫]\d+)*"
)
_GROUPED = re.compile(r"[1-9]\d{0,2}(\D)\d{3}(?:\1\d{3})*|[1-9]\d{0,2}(,)(?:\d\d,)+\d{3}")
_DATE = re.compile(r"\d\d?\.\d\d?\.\d{4}|\d{4}\.\d\d?\.\d\d?")
_TIME_OR_DAY = re.compile(r"[0-2]?\d[.,][0-5]\d|[0-3]?\d\.(?:[01]\d|\d(?=\.))")
_MERIDIEM = re.compile(r"(?:[:.]\d\d){0,2} ?([ap])\.? ?m\b", re.IGNORECASE)
_CLOCK = re.compile(r":\d\d(?!\d)| ?[点點時时시]| ?h ?\d\d(?!\d)")
_BEFORE_MINUTES = re.compile(r"\d(?:[:.]| ?h ?)$")
_BEFORE_SHORT_YEAR = re.compile(r"(?:(?:19|20)\d\d ?[-–/] ?|\d[-/.]\d\d?[-/.]|(?<!\w)['‘])$")
_DECADE = re.compile(r"'?s\b|-?er| ?年代|년대|-[а-я]")
_MINUS_SIGN = re.compile(r"(?:[^\d\s.%] |[(=:]|^)[-−]$|(?<![\d\s])−$")
_MINUS_WORD = re.compile(
    r"(?:minus|negative|moins|menos|meno|минус|零下|[负負–-]|マイナス|氷点下|영하|마이너스) ?$",
    re.IGNORECASE,
)
_RANGE = re.compile(r" ?[-–—~～〜至到] ?|\S? \w{1,5} \S?|から")
_CONTEXT = 24  # characters before a number that can change its meaning
_MOST_DIGITS = 28  # beyond Decimal's precision, digits are compared as text
_MOST_SCALES = 3  # in a row, as in 千万亿


class Number(NamedTuple):
    """A number in a text, with its separators and scale words."""

    start: int
    end: int
    text: str
    values: Values  # what it may mean: "3 pm" is 3 or 15
    parts: tuple[Values, ...] = ()  # if it may be several numbers: "10.30" may be a time
    is_optional: bool = False  # a translation may leave it out, like the minutes of 9:00


def read(text: str, language: str | None) -> list[Number]:
    """Returns the numbers that are written in digits of any script, in order."""
    if not re.search(rf"[\d{_FRACTIONS}]", text):
        return []
    plain = re.sub(r"[^\D0-9]", lambda digit: str(int(digit[0])), text).translate(_SEPARATORS)
    rules = notation.of(language)
    terms = [term for match in _NUMBER.finditer(plain) for term in _terms(match, rules)]
    for index, (term, following) in enumerate(itertools.pairwise(terms)):
        gap = plain[term.number.end : following.number.start]
        if following.scales and not term.scales and _RANGE.fullmatch(gap):  # "5 to 10 million"
            values = term.number.values | _scaled(term.bare, following.scales)
            terms[index] = term._replace(number=term.number._replace(values=values))
    return [
        number._replace(text=text[number.start : number.end]) for number in _summed(terms, plain)
    ]


class _Term(NamedTuple):
    """One run of digits and its scale words. 3億5000万 is a sum of two terms."""

    number: Number
    bare: Values  # without the scales
    scales: tuple[Decimal, ...] = ()


def _terms(match: re.Match[str], rules: Notation) -> Iterator[_Term]:
    text, (start, end), digits = match.string, match.span(), match[0]
    is_time = _TIME_OR_DAY.fullmatch(digits) and _MERIDIEM.match(text, end)
    if is_time or _DATE.fullmatch(digits):
        for part in re.compile(r"\d+").finditer(text, start, end):
            values = _in_context(text, *part.span(), _plain_values(part[0], rules))
            yield _Term(Number(*part.span(), "", values, (), not int(part[0])), values)
        return

    before = text[max(0, start - _CONTEXT) : start]
    bare = _signed(_plain_values(digits, rules), before, start)
    words: list[re.Match[str]] = []
    while len(words) < _MOST_SCALES and (word := rules.scale_after.match(text, end)):
        if words and not rules.is_certain(word):
            break
        words.append(word)
        end = word.end()
    if rules.scale_before and (word := rules.scale_before.search(before)):
        words.append(word)
    # Matching ignores case more freely than lower() does, as with Turkish İ.
    scales = tuple(rules.scales.get(" ".join(w["word"].lower().split()), Decimal(1)) for w in words)
    values = _scaled(bare, scales)
    if not words or not rules.is_certain(words[0]):
        values |= _in_context(text, *match.span(), bare)
    is_optional = digits == "00" and bool(_BEFORE_MINUTES.search(before))
    parts = _parts(match, rules, scales)
    yield _Term(Number(start, end, "", values, parts, is_optional), bare, scales)


def _plain_values(digits: str, rules: Notation) -> Values:
    """Reads digits and separators. The language settles only what could be read in two ways."""
    if len(digits) > _MOST_DIGITS:
        return frozenset([digits])
    if digits[-1] in _FRACTIONS:
        fraction = Decimal(str(round(unicodedata.numeric(digits[-1]), 3)))
        return frozenset([int(digits[:-1] or 0) + fraction])
    if digits.isdigit():
        return frozenset([Decimal(digits)])
    values = {}
    if _GROUPED.fullmatch(digits) and _ARABIC_DECIMAL not in digits:
        values["group"] = Decimal(re.sub(r"\D", "", digits))
    whole, separator, decimals = re.split(r"(\D)(?=\d+$)", digits)
    is_whole = not whole or whole.isdigit() or _GROUPED.fullmatch(whole)
    if is_whole and separator in f".,{_ARABIC_DECIMAL}" and separator not in whole:
        values["decimal"] = Decimal(re.sub(r"\D", "", whole) + "." + decimals)
    if len(values) == 2 and separator in (rules.decimal, rules.group):
        return frozenset([values["decimal" if separator == rules.decimal else "group"]])
    return frozenset(values.values() or [digits])


def _signed(values: Values, before: str, start: int) -> Values:
    negative = frozenset(-value for value in values if isinstance(value, Decimal))
    if negative and _MINUS_SIGN.search(before) and start > 1:  # a line may start with a bullet
        return negative
    return values | negative if _MINUS_WORD.search(before) else values


def _in_context(text: str, start: int, end: int, values: Values) -> Values:
    """Adds an hour on the other clock, and a year with or without its century."""
    digits = text[start:end]
    if not digits.isdigit() or len(digits) > 4:
        return values
    number, others = int(digits), []
    before = text[max(0, start - _CONTEXT) : start]
    if number <= 24 and not _BEFORE_MINUTES.search(before):
        if meridiem := _MERIDIEM.match(text, end):
            hour = number % 12 + (12 if meridiem[1].lower() == "p" else 0)
            others += [hour, hour or 24]
        elif clock := _CLOCK.match(text, end):
            others.append(number % 12 or 12)
            if not clock[0][-1].isdigit() and number < 12:  # 下午3点 is 15 Uhr
                others.append(number + 12)
    is_decade = number % 10 == 0 and _DECADE.match(text, end)
    if len(digits) == 2 and (is_decade or _BEFORE_SHORT_YEAR.search(before)):
        others += [1900 + number, 2000 + number]
    elif len(digits) == 4 and is_decade:
        others.append(number % 100)
    return values.union(map(Decimal, others))


def _parts(match: re.Match[str], rules: Notation, scales: Sequence[Decimal]) -> tuple[Values, ...]:
    """Returns the separate numbers that this may also be: a time, a day, a list or a fraction."""
    digits, text = match[0], match.string
    if digits[-1] in _FRACTIONS:
        pieces = re.findall(r"\d+", f"{digits[:-1]} {unicodedata.normalize('NFKC', digits[-1])}")
        return tuple(frozenset([Decimal(piece)]) for piece in pieces)
    separators = re.findall(r"\D", digits)
    if not separators:
        return ()
    time_or_day = _TIME_OR_DAY.match(text, match.start())
    if " " in separators or "，" in separators:
        piece = r"[^ ，]+"
    elif (
        (time_or_day and time_or_day.end() == match.end())
        or digits in _plain_values(digits, rules)
        or (separators == [","] and rules.decimal != "," and not _GROUPED.fullmatch(digits))
    ):
        piece = r"\d+"
    else:
        return ()
    parts = []
    for found in re.compile(piece).finditer(text, *match.span()):
        values = _in_context(text, *found.span(), _plain_values(found[0], rules))
        parts.append(_scaled(values, scales) if found.end() == match.end() else values)
    return tuple(parts)


def _scaled(values: Values, scales: Sequence[Decimal]) -> Values:
    for scale in scales:
        values = frozenset(v * scale if isinstance(v, Decimal) else v for v in values)
    return values


def _summed(terms: list[_Term], text: str) -> Iterator[Number]:
    """Joins the terms that make one number, such as 1億2千500万 and "2 million 500 thousand"."""
    groups: list[list[_Term]] = []
    for term in terms:
        last = groups[-1][-1] if groups else None
        if (
            last
            and last.scales
            and text[last.number.end : term.number.start] in ("", " ", "零")
            and all(isinstance(value, Decimal) for value in last.bare | term.bare)
            and Decimal(max(term.bare)) < max(last.scales)
            and term.scales[-1:] != last.scales[-1:]
        ):
            groups[-1].append(term)
        else:
            groups.append([term])
    for group in groups:
        if len(group) == 1:
            yield group[0].number
            continue
        total = number_words.add_up((Decimal(max(term.bare)), term.scales) for term in group)
        parts = tuple(term.number.values for term in group)
        yield Number(group[0].number.start, group[-1].number.end, "", frozenset([total]), parts)
