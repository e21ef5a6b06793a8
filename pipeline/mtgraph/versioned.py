"""Stored JSON states its version under `format`, so that a later one is never misread."""

from typing import TypeVar

import msgspec

from mtgraph.errors import DataError

T = TypeVar("T")


class _Versioned(msgspec.Struct):
    format: int


def decode(text: bytes, kind: type[T], newest: int, name: object) -> T:
    """Raises `msgspec.DecodeError` if the text is damaged. `name` is what a message calls it."""
    try:
        if (version := msgspec.json.decode(text, type=_Versioned).format) > newest:
            raise DataError(f"{name} has format {version}; upgrade mtgraph to read it")
        return msgspec.json.decode(text, type=kind)
    except UnicodeDecodeError as error:
        raise msgspec.DecodeError(str(error)) from None
