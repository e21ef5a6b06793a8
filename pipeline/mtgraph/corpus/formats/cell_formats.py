"""Writes a number or a date as a spreadsheet shows it, by the cell's number format.

The formats are those of ECMA-376, part 1, section 18.8.31. A workbook does not record its
author's separators, so they are the English ones, as are the names of months and days.
"""

import datetime
import functools
import operator
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

Moment = datetime.datetime | datetime.date | datetime.time | datetime.timedelta

_TOKEN = re.compile(
    r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|.', re.IGNORECASE | re.S
)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?[\d.]+)\]")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_COLOUR = re.compile(r"\[(black|blue|cyan|green|magenta|red|white|yellow|color ?\d+)\]", re.I)
_LOCALE = re.compile(r"\[\$([^-\]]*)(?:-([^\]]*))?\]")
_ENGLISH = re.compile(r"0*[0-9a-f]{0,2}09|en(-.*)?|f[48]00|x-sys(date|time)", re.IGNORECASE)
_PADDING = {"0": "0", "#": "", "?": " "}  # what each digit's place shows when it has no digit
_MONTHS = "January February March April May June July August September October November December"
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_DAY_ZERO = datetime.datetime(1899, 12, 31)
_EXACT = Context(prec=700, rounding=ROUND_HALF_UP)  # holds every double


class UnknownFormatError(Exception):
    """The format needs something that is not known here, such as another calendar."""


def shown(value: float | Moment, number_format: str) -> str:
    sections = _sections(number_format)
    if not isinstance(value, int | float):
        return _moment(value, sections[0]).strip()
    number = Decimal(f"{value:.15g}")  # the digits that a spreadsheet keeps
    if not number.is_finite():
        raise UnknownFormatError
    tokens, is_signed = _section_for(number, sections[:3])
    text = _number(abs(number), tokens).strip()
    return f"-{text}" if is_signed and number < 0 and re.search("[1-9]", text) else text


@functools.lru_cache(maxsize=256)
def _sections(number_format: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(number_format or "General"):
        if token == ";":
            sections.append([])
        elif not _COLOUR.fullmatch(token):
            sections[-1].append(token)
    return sections


def _section_for(number: Decimal, sections: list[list[str]]) -> tuple[list[str], bool]:
    """Return the section that applies, and whether a minus sign must be put before it."""
    sections = [section for section in sections if "@" not in section] or [["General"]]
    if any(_CONDITION.fullmatch(token) for token in sections[0]):
        for section in sections:
            test = next(filter(None, map(_CONDITION.fullmatch, section)), None)
            if not test or _COMPARISONS[test[1]](number, float(test[2])):
                return [token for token in section if not _CONDITION.fullmatch(token)], True
        raise UnknownFormatError
    if number < 0 and len(sections) > 1:
        return sections[1], False
    return sections[2 if number == 0 and len(sections) > 2 else 0], True


def _literal(token: str) -> str:
    if locale := _LOCALE.fullmatch(token):
        return locale[1]
    if token.startswith("[") or (token.isascii() and token[0].lower() in "ymdhsegb"):
        raise UnknownFormatError
    if len(token) == 1:
        return token
    return {'"': token[1:-1], "\\": token[1:], "_": " ", "*": ""}.get(token[0], token)


def _number(number: Decimal, tokens: list[str]) -> str:
    lowered = [token.lower() for token in tokens]
    if "general" in lowered:
        general = f"{number.normalize():f}"
        return "".join(general if t.lower() == "general" else _literal(t) for t in tokens)
    places = [index for index, token in enumerate(tokens) if token in _PADDING]
    if not places:
        return "".join(map(_literal, tokens))
    if "/" in tokens[places[0] :] and "?" in tokens:
        return _fraction(number, "".join(tokens))
    if marks := [index for index, token in enumerate(lowered) if token in ("e+", "e-")]:
        return _scientific(number, tokens[: marks[0]], tokens[marks[0]], tokens[marks[0] + 1 :])

    # A comma between digits groups them, and one after the last divides by a thousand.
    is_grouped = "," in tokens[places[0] : places[-1]]
    thousands = tokens[places[-1] :].count(",")
    tokens = [token for token in tokens if token != ","]
    point = tokens.index(".") if "." in tokens else len(tokens)
    decimals = sum(token in _PADDING for token in tokens[point:])
    scaled = number.scaleb(2 * tokens.count("%") - 3 * thousands)
    if decimals > 30:
        raise UnknownFormatError
    whole, _, fraction = f"{_rounded(scaled, decimals):f}".partition(".")
    digits = iter(fraction.rstrip("0"))
    after = [next(digits, _PADDING[t]) if t in _PADDING else _literal(t) for t in tokens[point:]]
    return _whole(whole.lstrip("0"), tokens[:point], is_grouped) + "".join(after)


def _rounded(number: Decimal, decimals: int) -> Decimal:
    return number.quantize(Decimal(1).scaleb(-decimals), context=_EXACT)


def _whole(digits: str, tokens: list[str], is_grouped: bool) -> str:
    """Fill the places before the decimal point from the right. The first takes what is left."""
    if not any(token in _PADDING for token in tokens):
        tokens = [*tokens, "#"]
    first = next(index for index, token in enumerate(tokens) if token in _PADDING)
    if is_grouped:
        digits = re.sub(r"\B(?=(\d{3})+$)", ",", digits.zfill(tokens.count("0")))
    parts = []
    for index, token in reversed(list(enumerate(tokens))):
        if token in _PADDING:
            kept = 0 if index == first else max(len(digits) - 1, 0)
            parts.append(digits[kept:] or _PADDING[token])
            digits = digits[:kept]
        else:
            parts.append(_literal(token))
    return "".join(reversed(parts))


def _scientific(number: Decimal, mantissa: list[str], mark: str, exponent: list[str]) -> str:
    point = mantissa.index(".") if "." in mantissa else len(mantissa)
    step = max(1, sum(token in _PADDING for token in mantissa[:point]))
    digits = 1 + sum(token in _PADDING for token in mantissa[point:])
    if step == 1:  # Rounding may carry into the exponent.
        number = Context(prec=digits, rounding=ROUND_HALF_UP).plus(number)
    power = number.adjusted() // step * step if number else 0
    sign = "-" if power < 0 else mark[1].replace("-", "")
    ending = _whole(str(abs(power)), exponent, is_grouped=False)
    return f"{_number(number.scaleb(-power), mantissa)}{mark[0]}{sign}{ending}"


def _fraction(number: Decimal, code: str) -> str:
    if not (match := re.fullmatch(r"([#0]+\\? )?\?+/(\?{1,5}|[1-9]\d{0,4})", code)):
        raise UnknownFormatError
    if match[2].isdigit():
        denominator = int(match[2])
    else:
        denominator = Fraction(number).limit_denominator(10 ** len(match[2]) - 1).denominator
    numerator = int(_rounded(number * denominator, 0))
    if not match[1]:
        return f"{numerator}/{denominator}"
    whole, rest = divmod(numerator, denominator)
    return f"{whole or ''} {rest}/{denominator}" if rest else str(whole)


def _moment(value: Moment, tokens: list[str]) -> str:
    if isinstance(value, datetime.timedelta):
        moment = _DAY_ZERO + value
    elif isinstance(value, datetime.time):
        moment = datetime.datetime.combine(_DAY_ZERO, value)
    elif isinstance(value, datetime.datetime):
        moment = value
    else:
        moment = datetime.datetime.combine(value, datetime.time())
    codes = [token.lower() for token in tokens]
    locales = [m[2] for m in map(_LOCALE.fullmatch, tokens) if m and m[2]]
    has_words = any(re.fullmatch("m{3,}|d{3,}|am/pm", code) for code in codes)
    if moment < _DAY_ZERO or (has_words and not all(map(_ENGLISH.fullmatch, locales))):
        raise UnknownFormatError
    decimals = min(codes.count("0"), 3)
    moment += datetime.timedelta(seconds=0.5 / 10**decimals)
    fraction = iter(f"{moment.microsecond:06}")
    seconds = int((moment - _DAY_ZERO).total_seconds())
    half_day = "AM" if moment.hour < 12 else "PM"
    hour = (moment.hour % 12 or 12) if {"am/pm", "a/p"} & set(codes) else moment.hour
    names = {"m": _MONTHS.split()[moment.month - 1], "d": _DAYS.split()[moment.weekday()]}
    numbers = {"m": moment.month, "d": moment.day, "h": hour, "s": moment.second}
    elapsed = {"h": seconds // 3600, "m": seconds // 60, "s": seconds}
    units = {i: m[1] for i, c in enumerate(codes) if (m := re.fullmatch(r"\[?([ymdhs])\1*\]?", c))}

    def written(index: int, code: str) -> str:
        if code in ("am/pm", "a/p"):
            return half_day[: len(code) // 2]
        if not (unit := units.get(index)):
            return next(fraction, "0") if code == "0" else _literal(tokens[index])
        if code.startswith("[") and unit in elapsed:
            return str(elapsed[unit]).zfill(len(code) - 2)
        if unit == "y":
            return str(moment.year) if len(code) > 2 else f"{moment.year % 100:02}"
        if len(code) > 2 and unit in names:
            return names[unit][: {"mmm": 3, "ddd": 3, "mmmmm": 1}.get(code)]
        # `m` is the minute after an hour or before a second, and otherwise the month.
        before = [other for place, other in units.items() if place < index][-1:]
        after = [other for place, other in units.items() if place > index][:1]
        is_minute = unit == "m" and (before == ["h"] or after == ["s"])
        return str(moment.minute if is_minute else numbers[unit]).zfill(min(len(code), 2))

    return "".join(written(index, code) for index, code in enumerate(codes))
