"""Fills `{dotted.names}` in a kind's YAML. What is filled in is never searched again, so
braces in a user's text stay text."""

import re
from collections.abc import Mapping
from typing import Any

from mtgraph.suggest import unknown

Context = dict[str, Any]  # what placeholders can name

_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")


class PlaceholderError(Exception):
    pass


def look_up(name: str, scope: Mapping[str, Any]) -> Any:
    value: Any = scope
    for part in name.split("."):
        known = value if isinstance(value, Mapping) else {}
        if part not in known:
            raise PlaceholderError(f"{{{name}}}: {unknown('placeholder', part, known)}")
        value = value[part]
    return value


def fill(template: Any, scope: Mapping[str, Any]) -> Any:
    """A string that is one placeholder and nothing else takes its value, of whatever type."""
    if isinstance(template, dict):
        return {fill(key, scope): fill(value, scope) for key, value in template.items()}
    if isinstance(template, list):
        return [fill(item, scope) for item in template]
    if not isinstance(template, str):
        return template
    if whole := _PLACEHOLDER.fullmatch(template):
        return look_up(whole[1], scope)
    return _PLACEHOLDER.sub(lambda match: str(look_up(match[1], scope)), template)
