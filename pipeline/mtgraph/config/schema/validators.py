"""The voluptuous validators that the schema is made of.

Each is a small object rather than a function, so that the schema can also be walked.
"""

import functools
import re
from collections.abc import Callable, Collection, Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import voluptuous as vol

from mtgraph.suggest import unknown

Validator = Callable[[Any], Any]

REQUIRED = object()  # in place of a default
FLAG_WORDS = {"yes": True, "on": True, "no": False, "off": False}


def expected(what: str, value: object) -> vol.Invalid:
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
            raise expected(wanted, value)
        in_range = self.least <= value and (self.most is None or value <= self.most)
        if not in_range or (self.whole and value != int(value)):
            raise expected(wanted, value)
        return int(value) if self.whole else float(value)


@dataclass(frozen=True)
class Flag:
    def __call__(self, value: object) -> bool:
        if isinstance(value, bool):
            return value
        if str(value).lower() in FLAG_WORDS:
            return FLAG_WORDS[str(value).lower()]
        raise expected("true or false", value)


@dataclass(frozen=True)
class Text:
    may_be_empty: bool = False

    def __call__(self, value: object) -> str:
        if isinstance(value, bool) or not isinstance(value, str | int):
            raise expected("text", value)
        if value == "" and not self.may_be_empty:
            raise expected("text", value)
        return str(value)


@dataclass(frozen=True)
class Pattern:
    regex: str
    what: str

    def __call__(self, value: object) -> str:
        if not isinstance(value, str | int) or not re.fullmatch(self.regex, str(value)):
            raise expected(self.what, value)
        return Text()(value)


@dataclass(frozen=True)
class Argument:
    """The value of a command-line option, as text. Mozilla's configs quote theirs or not."""

    def __call__(self, value: object) -> str:
        words = value if isinstance(value, list) else [value]
        if not all(isinstance(word, str | int | float) for word in words):
            raise expected("text, a number, or a list of those", value)
        return " ".join(
            str(word).lower() if isinstance(word, bool) else str(word) for word in words
        )


@dataclass(frozen=True)
class Normalised:
    """Text that a function checks, and turns into its one spelling."""

    normalise: Callable[[object], str]

    def __call__(self, value: object) -> str:
        return self.normalise(value)


@dataclass(frozen=True, eq=False)
class Choice:
    what: str
    options: Collection[str]

    def __call__(self, value: object) -> str:
        if not isinstance(value, str):
            raise expected(f"one of {', '.join(self.options)}", value)
        if value not in self.options:
            raise vol.Invalid(unknown(self.what, value, self.options))
        return value


@dataclass(frozen=True)
class Column:
    def __call__(self, value: object) -> int | str:
        return value if isinstance(value, str) else int(Number(1, whole=True)(value))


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
    length: int | None = None

    def __call__(self, value: object) -> list[Any]:
        items = [] if value is None else value
        if not isinstance(items, list):
            raise expected("a list, such as [first, second]", value)
        if self.length and len(items) != self.length:
            raise vol.Invalid(f"expected {self.length} values, found {len(items)}")
        return _validate_each((index, self.item, item) for index, item in enumerate(items))


@dataclass(frozen=True)
class MappingOf:
    """A mapping whose keys the user chooses."""

    value: Validator
    key: Validator = str

    def __call__(self, value: object) -> dict[str, Any]:
        mapping = {} if value is None else value
        if not isinstance(mapping, dict):
            raise expected("a mapping", value)
        _validate_each((key, self.key, key) for key in mapping)
        values = _validate_each((key, self.value, item) for key, item in mapping.items())
        return dict(zip(mapping, values, strict=True))


@dataclass(frozen=True)
class Key:
    """One key of a mapping. Without a description it is taken, but left out of the manual."""

    name: str
    validator: Validator
    describe: Callable[[], str] | None = None
    default: object = None  # as it would be written in YAML


@dataclass(frozen=True, eq=False)
class KnownKeys:
    """A mapping with these keys and no others. A plain value stands for the `shorthand` key."""

    keys: tuple[Key, ...]
    shorthand: str | None = None

    @classmethod
    def alike(cls, descriptions: dict[str, str], validator: Validator) -> "KnownKeys":
        """Return a mapping of optional keys that all take the same kind of value."""
        return cls(tuple(Key(key, validator, text.strip) for key, text in descriptions.items()))

    def __call__(self, value: object) -> dict[str, Any]:
        if self.shorthand and isinstance(value, str | int) and not isinstance(value, bool):
            value = {self.shorthand: value}
        mapping = {} if value is None else value
        if not isinstance(mapping, dict):
            raise expected("text or a mapping" if self.shorthand else "a mapping", value)

        names = [key.name for key in self.keys]
        errors = [vol.Invalid(self._unknown(key), [key]) for key in mapping if key not in names]
        try:
            validated: dict[str, Any] = self._schema(mapping)
        except vol.MultipleInvalid as error:
            errors += error.errors
        if errors:
            raise vol.MultipleInvalid(errors)
        return validated

    def _unknown(self, name: object) -> str:
        """Say which section a misplaced key belongs under, or else suggest a similar key."""
        sections = [
            f'"{section.name}"'
            for section in self.keys
            if isinstance(section.validator, KnownKeys)
            and any(key.name == name for key in section.validator.keys)
        ]
        if sections:
            return f'unknown key "{name}" here; it belongs under {" or ".join(sections)}'
        return unknown("key", name, [key.name for key in self.keys])

    @functools.cached_property
    def _schema(self) -> vol.Schema:
        def marker(key: Key) -> vol.Marker:
            if key.default is REQUIRED:
                return vol.Required(key.name, msg="this key is required")
            default = vol.UNDEFINED if key.default is None else key.default
            return vol.Optional(key.name, default=default)

        return vol.Schema({marker(key): key.validator for key in self.keys}, extra=vol.REMOVE_EXTRA)
