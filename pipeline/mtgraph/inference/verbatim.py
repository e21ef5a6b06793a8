"""Finds the names, codes and symbols that a translation should have as they stand.

They are not masked at first, because a model that can copy them translates better when it sees
them.
"""

import re

from mtgraph.config.settings.base import LanguagePair
from mtgraph.models.tokenizers.slots import Replacement
from mtgraph.text import languages

_CODE = r"""(?a:(?<![\w@\#+])(?:
      (?:(?:Ctrl|Alt|Shift|Cmd)\+)++(?:F\d\d?|[A-Z0-9])\b               # Ctrl+S
    | [A-Z]++v?\d++[A-Z]*+(?![.,]\d)\b | [A-Z]{2,}+(?:-\d++)++\b        # F5, IPv6, UTF-8, ABC-1234
    | 0x[0-9A-Fa-f]++\b | \d++x\d++\b                                   # 0x1F, 1920x1080
    | v?\d++(?:\.\d++)++-?[a-z]++\.?\d++\b | v\d++(?:\.\d++)++          # 2.0-rc1, v2.0
    | (?<![./:-])(?:
        (?<![^\s'"(\[])(?:-[A-Za-z]{1,2}(?u:\b) | \*?\.[a-z]\w++)       # -v, .gitignore, *.tmp
      | (?:\w++/)*+[a-z]\w++(?:\.[a-z]\w*+)++ | \w*+(?:::\w++)++        # core.editor, std::map
      | [A-Za-z]\w*+=\w++(?:[./-]\w++)*+                                # KEY=value
    )
    | \#(?=\d*+[A-Za-z])\w{3,}+ | @[A-Za-z]\w++                         # a colour, a topic, a user
    | \+\d(?:[ -]?\(?\d\)?){6,14}+                                      # a telephone number
))"""
_SYMBOLS = (
    r"(?:[0-9\#*]\ufe0f\u20e3|[©®™\u2190-\u21ff\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff]"
    r"[\u200d\ufe0f\U000e0020-\U000e007f]*+)++"
)
# CloudSync and getUserName, but neither Zulu's isiZulu nor German's LehrerInnen.
_NAME = r"\b(?:[a-z]++)?[A-Z][a-z]++(?:(?!In(?:nen)?\b)[A-Z][a-z]++)++\b"
_ENGLISH_NAME = r"\b[a-z]++[A-Z][a-z]++\b"  # userName and iPhone, but in English only
_IN_ANY_SCRIPT = re.compile(f"{_CODE}|{_SYMBOLS}", re.VERBOSE)
_IN_LATIN_SCRIPT = re.compile(f"{_CODE}|{_SYMBOLS}|{_NAME}", re.VERBOSE)  # others respell names
_FROM_ENGLISH = re.compile(f"{_IN_LATIN_SCRIPT.pattern}|{_ENGLISH_NAME}", re.VERBOSE)
# Keys have names of their own in some languages, such as Strg+S in German.
_KEYS = re.compile(r"(?:[A-Za-z]+\+)+")


def lost(source: str, translation: str, pair: LanguagePair) -> list[Replacement]:
    """Return those of a source that its translation lacks."""
    pattern = _IN_ANY_SCRIPT
    if languages.script(pair.trg) == "Latn":
        pattern = _FROM_ENGLISH if pair.src.partition("_")[0] == "en" else _IN_LATIN_SCRIPT
    return [
        (*match.span(), match[0])
        for match in pattern.finditer(source)
        if not re.search(_wanted(match[0]), translation)
    ]


def _wanted(text: str) -> str:
    if keys := _KEYS.match(text):
        return rf"(?:\w+\+){{{text.count('+')}}}{text[keys.end() :]}(?![A-Za-z0-9])"
    return re.escape(text)
