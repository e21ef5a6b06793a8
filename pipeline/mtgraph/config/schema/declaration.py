"""Derives a section's validator from its class, so that each key is declared once.

A key is a typed field of a `Section`, with its default, and its description as a docstring below
it. Its type says what is valid. `Annotated[TYPE, VALIDATOR]` adds bounds, or a check of its own.
"""

import ast
import dataclasses
import functools
import inspect
import itertools
from collections.abc import Iterator
from types import UnionType
from typing import Annotated, Any, ClassVar, Literal, Union, get_args, get_origin

import msgspec

from mtgraph.config.schema import validators
from mtgraph.config.schema.validators import Key, KnownKeys, Number, Validator
from mtgraph.config.settings.base import Record

Count = Annotated[int, Number(1)]
CountOrZero = Annotated[int, Number(0)]
Share = Annotated[float, Number(0, 1)]
NonNegative = Annotated[float, Number(0)]


class Section(Record, frozen=True, forbid_unknown_fields=False):
    """A mapping in the config. Its validator refuses unknown keys before it is built."""

    shorthand: ClassVar[str | None] = None  # the key that plain text stands for
    overrides: ClassVar[tuple[type["Section"], ...]] = ()  # whose keys it takes too, if written
    ignored: ClassVar[tuple[str, ...]] = ()  # Mozilla's keys, which are taken and reported


@functools.cache
def validator_of(section: type[Section]) -> KnownKeys:
    overriding = [key for other in section.overrides for key in overrides_of(other).keys]
    ignored = [Key(name, validators.Anything()) for name in section.ignored]
    return KnownKeys((*_keys(section), *overriding, *ignored), section.shorthand)


def overrides_of(section: type[Section]) -> KnownKeys:
    """Return a validator for the section's keys that requires none and fills in no default."""
    return KnownKeys(tuple(dataclasses.replace(key, default=None) for key in _keys(section)))


def _keys(section: type[Section]) -> Iterator[Key]:
    for field in msgspec.structs.fields(section):
        owner = next(c for c in section.__mro__ if field.name in inspect.get_annotations(c))
        describe = functools.partial(_description, owner, field.name)
        validator = _validator(field.type, field.encode_name)
        yield Key(field.encode_name, validator, describe, _default(field))


def _default(field: msgspec.structs.FieldInfo) -> object:
    if field.required:
        return validators.REQUIRED
    value = field.default_factory() if callable(field.default_factory) else field.default
    if isinstance(value, Section):
        return {}
    return list(value) if isinstance(value, tuple) else value


def _validator(annotation: Any, key: str) -> Validator:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        declared: Validator = arguments[-1]
        if isinstance(declared, Number):
            return dataclasses.replace(declared, whole=arguments[0] is int)
        return declared
    if origin in (Union, UnionType):  # with None, which stands for a key that is left out
        return _validator(arguments[0], key)
    if origin is Literal:
        return validators.Choice(key, arguments)
    if origin in (list, tuple):
        return validators.ListOf(_validator(arguments[0], key))
    if origin is dict:
        return validators.MappingOf(_validator(arguments[1], key))
    if annotation is bool:
        return validators.Flag()
    return validators.Text() if annotation is str else validator_of(annotation)


def _description(section: type, field: str) -> str:
    return _docstrings(section)[field]


@functools.cache
def _docstrings(section: type) -> dict[str, str]:
    """Read them from the source, since Python does not keep the docstrings of attributes."""
    [definition] = ast.parse(inspect.getsource(section)).body
    assert isinstance(definition, ast.ClassDef)
    return {
        ast.unparse(field.target): " ".join(ast.literal_eval(below.value).split())
        for field, below in itertools.pairwise(definition.body)
        if isinstance(field, ast.AnnAssign) and isinstance(below, ast.Expr)
    }
