"""Recognises the variables of format strings and templates, and tells them from prose.

Each function looks at one position of a text, and returns the end of the variable that starts
there, or None. The `limit` is where the text, or the ICU branch, ends.
"""

import re
import unicodedata

_STAR = r"\*(?:\d{1,2}\$)?"
_PRINTF = re.compile(
    rf"""%(?P<argument>\([\w.-]{{1,80}}\)|<\w{{1,80}}>|\d{{1,2}}\$|\[\d{{1,2}}\])?
    (?P<options>[-+\#0',]{{0,5}}(?:I(?=[0-9.]{{0,4}}l{{0,2}}[diuf]\b)(?!64|32))?(?:\d{{1,4}}|{_STAR})?(?:\.(?:\d{{1,4}}|{_STAR}))?)
    (?P<conversion>(?:hh?|ll?|[qjzt]|I64|I32)[diouxX]|[lL][fFeEgG]|l[sc]|[A-Za-z@])""",
    re.VERBOSE,
)
# These are variables wherever they stand: Apple's %#@files@ and %arg, gettext's %<PRIu64>,
# Qt's %L1, and Java's %1$tY.
_UNMISTAKABLE = re.compile(
    r"%(?:(?:\d{1,2}\$)?#@\w{1,80}@|(?:\d{1,2}\$)?[-0-9]{0,4}<PRI\w{1,12}>|L(?:n|[1-9][0-9]?)"
    r"|arg(?![A-Za-z0-9_%])|\d{1,2}\$[tT][A-Za-z])"
)
_SYMFONY = re.compile(r"%([A-Za-z_]\w{0,80}+(?:[.-]\w{1,80}+){0,8}+)%", re.ASCII)
_QT = re.compile(r"%([1-9][0-9]?)(?![0-9]|[.,][0-9])")
_CONVERSIONS_IN_WORDS = "sdiufcxn@"
_SUFFIXED_PERCENTAGE = re.compile(r"%(?:-?ig|-[a-z])")  # 100 %ig, and Hungarian's 50%-os
_AFTER_NUMBER = re.compile(r"(?<![%$\d])\d+(\s?)$")

_FIELD = r"(?:[$-]?\w[\w.-]{0,80}+(?:\[[^\[\]{}]{1,40}\][\w.]{0,80}+){0,4}+)"
_BRACES = re.compile(
    rf"""\{{\{{\{{[^{{}}]++\}}\}}\}} | \{{\{{[^{{}}]++\}}\}}     # Handlebars, i18next, Jinja
    | \{{%(?:[^{{}}%]|%(?!\}}))++%\}} | \{{\#[^{{}}\#]++\#\}}    # Jinja's statement and comment
    | \{{\ ?-?[A-Za-z][\w-]{{0,80}}+\([^{{}}()]*+\)\ ?\}}        # Fluent's call
    | \{{\ "[^"]{{0,20}}+"\ \}}                                  # Fluent's literal
    | \{{\ *+{_FIELD}\ *+,\ *+(?:number|date|time|spellout|ordinal|duration)\b[^{{}}]*+\}}  # ICU
    | \{{\ ?{_FIELD}?(?:,-?\d{{1,3}})?(?:![rsa])?                # Python, .NET, Fluent
      (?::(?:[^{{}}\s]|\{{\w*+\}}|(?<=[:dMy,])\ ){{0,40}}+)?\ ?\}}""",
    re.VERBOSE,
)
_DOLLAR = re.compile(
    r"\$(?:\{[^{}]++\}|t\((?:[^()]|\([^()]*+\)){1,200}+\)|\([A-Za-z_]\w*+\)|[A-Za-z_]\w*+\$(?!\{))",
    re.ASCII,
)
# Neither Ke$ha, nor a currency such as $US.
_DOLLAR_NAME = re.compile(
    r"(?<![A-Za-z0-9])\$(?!(?:[A-Z]{1,2}|USD|CAD|CAN|AUD|NZD)\b)[A-Za-z_]\w*+", re.ASCII
)
_DOLLAR_DIGIT = re.compile(
    r"(?<![A-Z])\$([1-9])(?![0-9]|[.,][0-9]|(?:[kKmMB]|bn)\b|[ -](?:[mb]|tr)illion)"
)
# A positional variable of Qt or of WebExtensions is written like a percentage or a price.
LIKE_AN_AMOUNT = re.compile(r"[%$][0-9]{1,2}")


def percent(text: str, start: int, limit: int, seen: set[str]) -> int | None:
    """Reads printf, Qt, Apple, Ruby and Symfony. `seen` holds the variables before this one."""
    if match := _UNMISTAKABLE.match(text, start, limit):
        return match.end()
    if text.startswith("{", start + 1) and not text.startswith("{{", start + 1):
        return braces(text, start + 1, limit)
    printf = _PRINTF.match(text, start, limit)
    symfony = _SYMFONY.match(text, start, limit)
    if symfony and not (printf and _is_printf_twice(printf, symfony, limit)):
        return symfony.end()
    if printf and _is_printf(printf, limit):
        return printf.end()
    qt = _QT.match(text, start, limit)
    # Turkish writes fifty percent as %50, and few messages have more than nine arguments.
    if qt and (len(qt[1]) == 1 or f"%{int(qt[1]) - 1}" in seen or "%9" in seen):
        return qt.end()
    return None


def braces(text: str, start: int, limit: int) -> int | None:
    match = _BRACES.match(text, start, limit)
    return match.end() if match else None


def dollar(text: str, start: int, limit: int) -> int | None:
    """Reads ${x}, $(NAME), $name, i18next's $t(key), and the $NAME$ and $1 of WebExtensions."""
    for pattern in (_DOLLAR, _DOLLAR_NAME, _DOLLAR_DIGIT):
        if match := pattern.match(text, start, limit):
            return match.end()
    return None


def _is_printf_twice(printf: re.Match[str], symfony: re.Match[str], limit: int) -> bool:
    """Tells `%dx%d` and `%lu%%` from Symfony's `%name%`."""
    conversion, name = printf["conversion"], symfony[1]
    following = _PRINTF.match(printf.string, symfony.end() - 1, limit)
    if conversion == name:
        return (
            bool(following) or name[-1] in "sdiuf" or printf.string.startswith("%", symfony.end())
        )
    if not following:
        return False
    is_short = len(name) - len(conversion) <= 2
    return is_short or (conversion[-1] in "sd" and following["conversion"][-1] in "sd")


def _is_printf(match: re.Match[str], limit: int) -> bool:
    if match["argument"]:
        return True
    text, start, options, conversion = match.string, match.start(), *match.group(2, 3)
    following = text[match.end() : min(limit, match.end() + 1)]
    touches_word = following.isalpha() and unicodedata.name(following, "").startswith("LATIN")
    if number := _AFTER_NUMBER.search(text, max(0, start - 12), start):
        if _SUFFIXED_PERCENTAGE.match(text, start) and conversion not in "sd":
            return False
        if touches_word and not (number[1] and conversion == "s"):
            return False
        if not number[1] and conversion[-1] not in "sdux@":
            return False
    if options.isdigit() and options[0] != "0":  # Qt's %1ms, or Turkish %10dan
        if touches_word:
            return options != "1" and len(options) == 1 and conversion[-1] in "sdu"
        return conversion[-1] in "sdiufxXocgep@"
    if options == "-" and touches_word:  # %-encoding
        return False
    if options[:1] in ("'", ",") and conversion[-1] not in "diuf":
        return False
    return not touches_word or len(match[0]) > 2 or conversion in _CONVERSIONS_IN_WORDS
