"""Identifies the languages of a table's two columns, where no heading names them.

A whole column is far easier to identify than a segment. It still counts as being in a language
only if its odd rows and its even rows, each taken together, clearly are.
"""

import functools
from collections.abc import Sequence

import pycld2

from mtgraph.config.settings.base import LanguagePair
from mtgraph.corpus.segments import Pair
from mtgraph.text import languages

SAMPLE_PAIRS = 400
_LONGEST_CELL = 200  # characters, so that no single row decides
_FEWEST_PAIRS = 4
_FEWEST_BYTES = 60  # of letters, in each half of a column
_CLEAR_PERCENT, _TRACE_PERCENT = 80, 10
# CLD2 takes these for one another, in both directions.
_RELATIVES = [{"bs", "hr", "sr", "cnr"}, {"no", "nb", "nn", "da"}, {"id", "ms", "zsm"}]


def are_swapped(pairs: Sequence[Pair], ours: LanguagePair) -> bool:
    """Tell whether the first column is clearly in `trg`, and the second in `src`."""
    src, trg = _base(ours.src), _base(ours.trg)
    if src == trg or any({src, trg} <= group for group in _RELATIVES):
        return False
    first, second = _columns(pairs)
    # A language that CLD2 does not know gives no evidence, so the other one must give it all.
    evidence = [
        _is_in(found, language) and _lacks(expected, language)
        for language, expected, found in ((src, first, second), (trg, second, first))
        if language in _known_languages()
    ]
    return bool(evidence) and all(evidence)


def has_column_in(pairs: Sequence[Pair], language: str) -> bool:
    return any(_is_in(column, _base(language)) for column in _columns(pairs))


def is_column_in(pairs: Sequence[Pair], side: int, language: str) -> bool:
    return _is_in(_columns(pairs)[side], _base(language))


def _columns(pairs: Sequence[Pair]) -> list[list[dict[str, int]]]:
    """Return, for each half of each column, the percentage of its text in each language."""
    distinct = list(dict.fromkeys(pairs))
    if len(distinct) < _FEWEST_PAIRS:
        distinct = []
    return [
        [_percentages([pair[side] for pair in distinct[half::2]]) for half in (0, 1)]
        for side in (0, 1)
    ]


def _percentages(cells: list[str]) -> dict[str, int]:
    text = " ".join(cell[:_LONGEST_CELL] for cell in cells)
    printable = "".join(character if character.isprintable() else " " for character in text)
    is_reliable, size, guesses = pycld2.detect(printable, isPlainText=True)
    if not is_reliable or size < _FEWEST_BYTES:
        return {}
    return {_base(code): percent for _, code, percent, _ in reversed(guesses)}


def _is_in(column: list[dict[str, int]], language: str) -> bool:
    return all(half.get(language, 0) >= _CLEAR_PERCENT for half in column)


def _lacks(column: list[dict[str, int]], language: str) -> bool:
    return all(half.get(language, 0) <= _TRACE_PERCENT for half in column)


@functools.cache
def _known_languages() -> set[str]:
    return {_base(code) for name, code in pycld2.LANGUAGES if name in pycld2.DETECTED_LANGUAGES}


@functools.cache
def _base(tag: str) -> str:
    return (languages.canonical(tag) or tag).partition("_")[0]
