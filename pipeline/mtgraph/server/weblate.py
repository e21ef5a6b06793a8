"""What Weblate needs beyond LibreTranslate's API, as its `machinery/base.py` has it."""

import re

from mtgraph.server.parameters import Parameters

# Weblate replaces each placeholder and tag by a mark such as [X12X], and wants the mark back whole.
_MARK = re.compile(r"\[(X\d{1,9}X)\]")
_VARIABLE = re.compile(r"\{(X\d{1,9}X)\}")


def with_variables(text: str) -> str:
    """Write the marks as variables, which every model carries over."""
    return text if _VARIABLE.search(text) else _MARK.sub(r"{\1}", text)


def with_marks(translation: str, source: str) -> str:
    """Undo `with_variables` in the translation of this source."""
    return translation if _VARIABLE.search(source) else _VARIABLE.sub(r"[\1]", translation)


def is_settings_check(asked: Parameters, user_agent: str) -> bool:
    """Weblate saves a service only if this request succeeds, whatever languages it has."""
    is_check = (asked.q, asked.source, asked.target) == (["test"], "en", "de")
    return is_check and user_agent.startswith("Weblate/")
