"""The voluptuous validators that the schema is made of.

Each is a small object rather than a function, so that the schema can also be walked.
"""

import re
from collections.abc import Callable, Collection, Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import voluptuous as vol

from mtgraph.config import stages
from mtgraph.suggest import unknown
from mtgraph.text import languages

Validator = Callable[[Any], Any]

FOREIGN = "Mozilla's; see docs/mozilla.md"
FLAG_WORDS = {"yes": True, "on": True, "no": False, "off": False}


def _expected(what: str, value: object) -> vol.Invalid:
    found = {dict: "a mapping", list: "a list", type(None): "nothing"}.get(type(value))
    shown = f'"{value}"' if isinstance(value, str) else str(value).lower()
    return vol.Invalid(f"expected {what}, found {found or shown}")


def _validate_each(items: Iterable[tuple[Hashable, Validator, Any]]) -> list[Any]:
    """Validate every item, so that one run reports all the errors, each under its own key."""
    values, errors = [], []
    for key, validator, value in items:
        try:
            values.append(validator(value))
        except vol.Invalid as error:
            error.prepend([key])
            errors += error.errors if isinstance(error, vol.MultipleInvalid) else [error]
    if errors:
        raise vol.MultipleInvalid(errors)
    return values


@dataclass(frozen=True)
class Number:
    least: float
    most: float | None = None
    whole: bool = False

    def __call__(self, value: object) -> float:
        kind = "a whole number" if self.whole else "a number"
        if self.most is None:
            wanted = f"{kind} of at least {self.least}"
        else:
            wanted = f"{kind} from {self.least} to {self.most}"
        if isinstance(value, bool) or not isinstance(value, int | float):
            raise _expected(wanted, value)
        in_range = self.least <= value and (self.most is None or value <= self.most)
        if not in_range or (self.whole and value != int(value)):
            raise _expected(wanted, value)
        return int(value) if self.whole else float(value)


@dataclass(frozen=True)
class Flag:
    def __call__(self, value: object) -> bool:
        if isinstance(value, bool):
            return value
        if str(value).lower() in FLAG_WORDS:
            return FLAG_WORDS[str(value).lower()]
        raise _expected("true or false", value)


@dataclass(frozen=True)
class Text:
    may_be_empty: bool = False

    def __call__(self, value: object) -> str:
        if isinstance(value, bool) or not isinstance(value, str | int):
            raise _expected("text", value)
        if value == "" and not self.may_be_empty:
            raise _expected("text", value)
        return str(value)


@dataclass(frozen=True)
class Pattern:
    regex: str
    what: str

    def __call__(self, value: object) -> str:
        if not isinstance(value, str | int) or not re.fullmatch(self.regex, str(value)):
            raise _expected(self.what, value)
        return Text()(value)


@dataclass(frozen=True)
class Argument:
    """The value of a command-line option, as text. Mozilla's configs quote theirs or not."""

    def __call__(self, value: object) -> str:
        words = value if isinstance(value, list) else [value]
        if not all(isinstance(word, str | int | float) for word in words):
            raise _expected("text, a number, or a list of those", value)
        return " ".join(
            str(word).lower() if isinstance(word, bool) else str(word) for word in words
        )


@dataclass(frozen=True)
class Language:
    def __call__(self, value: object) -> str:
        if not isinstance(value, str) or not (language := languages.canonical(value)):
            raise _expected("a language code such as de, pt-BR or zh-Hant", value)
        return language


@dataclass(frozen=True)
class Choice:
    what: str
    options: Collection[str]

    def __call__(self, value: object) -> str:
        if not isinstance(value, str):
            raise _expected(f"one of {', '.join(self.options)}", value)
        if value not in self.options:
            raise vol.Invalid(unknown(self.what, value, self.options))
        return value


@dataclass(frozen=True)
class Stage:
    beyond: str  # stands for Mozilla's stages that lie beyond all of ours

    def __call__(self, value: object) -> str:
        if not (stage := stages.resolve(Text()(value))):
            raise vol.Invalid(unknown("stage", value, stages.names()))
        return self.beyond if stage in (stages.LATER, stages.WHOLE_GRAPH) else stage


@dataclass(frozen=True)
class Column:
    def __call__(self, value: object) -> int | str:
        return value if isinstance(value, str) else int(COUNT(value))


@dataclass(frozen=True)
class Anything:
    def __call__(self, value: object) -> object:
        return value


@dataclass(frozen=True)
class OneOrMore:
    item: Validator

    def __call__(self, value: object) -> list[Any]:
        return ListOf(self.item)(value) if isinstance(value, list) else [self.item(value)]


@dataclass(frozen=True)
class ListOf:
    item: Validator

    def __call__(self, value: object) -> list[Any]:
        items = [] if value is None else value
        if not isinstance(items, list):
            raise _expected("a list, such as [first, second]", value)
        return _validate_each((index, self.item, item) for index, item in enumerate(items))


@dataclass(frozen=True)
class MappingOf:
    """A mapping whose keys the user chooses."""

    value: Validator
    key: Validator = str

    def __call__(self, value: object) -> dict[str, Any]:
        mapping = {} if value is None else value
        if not isinstance(mapping, dict):
            raise _expected("a mapping", value)
        _validate_each((key, self.key, key) for key in mapping)
        values = _validate_each((key, self.value, item) for key, item in mapping.items())
        return dict(zip(mapping, values, strict=True))


class Section:
    """A mapping with known keys. With `shorthand`, plain text stands for that one key."""

    def __init__(self, keys: dict[vol.Marker, Validator], shorthand: str | None = None) -> None:
        self.keys = keys
        self.shorthand = shorthand
        self._names = [str(key) for key in keys]
        self._schema = vol.Schema(keys, extra=vol.REMOVE_EXTRA)

    def __call__(self, value: object) -> dict[str, Any]:
        if self.shorthand and isinstance(value, str):
            value = {self.shorthand: value}
        mapping = {} if value is None else value
        if not isinstance(mapping, dict):
            raise _expected("text or a mapping" if self.shorthand else "a mapping", value)

        errors = [
            vol.Invalid(unknown("key", key, self._names), [key])
            for key in mapping
            if key not in self._names
        ]
        try:
            validated: dict[str, Any] = self._schema(mapping)
        except vol.MultipleInvalid as error:
            errors += error.errors
        if errors:
            raise vol.MultipleInvalid(errors)
        return validated


def required(key: str, description: str) -> vol.Marker:
    return vol.Required(key, msg="this key is required", description=description)


def optional(key: str, description: str, default: object = vol.UNDEFINED) -> vol.Marker:
    return vol.Optional(key, default=default, description=description)


def default_of(key: vol.Marker) -> object:
    return key.default() if isinstance(key, vol.Optional) and callable(key.default) else None


COUNT = Number(1, whole=True)
SHARE = Number(0, 1)
