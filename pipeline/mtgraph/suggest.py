"""The "did you mean" of error messages."""

import difflib
from collections.abc import Iterable

_MOST_LISTED = 12


def closest(word: str, known: Iterable[str]) -> str | None:
    return next(iter(difflib.get_close_matches(word, list(known), n=1)), None)


def unknown(what: str, word: object, known: Iterable[str]) -> str:
    """Say that `word` is not among `known`, and what may have been meant."""
    known = list(known)
    problem = f'unknown {what} "{word}"'
    if match := closest(str(word), known):
        return f'{problem}; did you mean "{match}"?'
    if 0 < len(known) <= _MOST_LISTED:
        return f"{problem}; expected one of: {', '.join(known)}"
    return problem
