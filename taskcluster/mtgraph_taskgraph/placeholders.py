"""Fills `{dotted.names}` in a kind's YAML.

A name is a variable of `for-each`, or an attribute of the `Experiment`, with dashes. A `*` stands
for each member of a list. What is filled in is never searched again, so braces in a user's text
stay text.
"""

import re
from collections.abc import Mapping
from typing import Any

from mtgraph.suggest import unknown

_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")


class PlaceholderError(Exception):
    pass


def look_up(name: str, scope: Any) -> Any:
    first, _, rest = name.partition(".")
    if first == "*":
        return [look_up(rest, member) for member in scope]
    attribute = first.replace("-", "_")
    try:
        value = scope[first] if isinstance(scope, dict) else getattr(scope, attribute)
    except (KeyError, AttributeError):
        names = scope if isinstance(scope, dict) else attributes_of(scope)
        raise PlaceholderError(unknown("placeholder", first, names)) from None
    return look_up(rest, value) if rest else value


def attributes_of(value: object) -> list[str]:
    return [name.replace("_", "-") for name in dir(value) if not name.startswith("_")]


def fill(template: Any, scope: Mapping[str, Any]) -> Any:
    """A string that is one placeholder and nothing else takes its value, of whatever type."""
    if isinstance(template, dict):
        return {fill(key, scope): fill(value, scope) for key, value in template.items()}
    if isinstance(template, list):
        return [fill(item, scope) for item in template]
    if not isinstance(template, str) or "{" not in template:
        return template
    if whole := _PLACEHOLDER.fullmatch(template):
        return look_up(whole[1], scope)
    return _PLACEHOLDER.sub(lambda match: str(look_up(match[1], scope)), template)
