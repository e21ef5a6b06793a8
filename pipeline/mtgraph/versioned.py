"""What is stored states its version under `format`, so that a later one is never misread."""

from typing import TypeVar

import msgspec

from mtgraph.errors import DataError

T = TypeVar("T")


class _Versioned(msgspec.Struct):
    format: int


def check(version: int, newest: int, name: object) -> None:
    """`name` is what a message calls the file."""
    if version > newest:
        raise DataError(f"{name} has format {version}; upgrade mtgraph to read it")


def decode(text: bytes, kind: type[T], newest: int, name: object) -> T:
    """Raises `msgspec.DecodeError` if the text is damaged."""
    try:
        check(msgspec.json.decode(text, type=_Versioned).format, newest, name)
        return msgspec.json.decode(text, type=kind)
    except UnicodeDecodeError as error:
        raise msgspec.DecodeError(str(error)) from None
