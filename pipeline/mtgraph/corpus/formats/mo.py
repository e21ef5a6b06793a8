"""Parses gettext's compiled `.mo` files, whose layout is given in GNU gettext's `gmo.h`."""

import struct
from collections.abc import Iterator
from pathlib import Path

from mtgraph.corpus import compression
from mtgraph.corpus.formats.catalogue import Catalogue, Entry, declared_charset
from mtgraph.errors import DataError

BYTE_ORDERS = {b"\xde\x12\x04\x95": "<", b"\x95\x04\x12\xde": ">"}
_LAST_SEGMENT = 0xFFFFFFFF
# Strings may share their bytes, so a small file could otherwise ask for any amount of memory.
_MOST_SHARING = 10


def load(path: Path, encoding: str | None) -> Catalogue:
    try:
        strings = list(_File(b"".join(compression.read_chunks(path))).strings())
    except (IndexError, ValueError, struct.error):
        raise DataError(f"{path}: this compiled gettext catalogue is damaged or cut off") from None
    header = next((translation for original, translation in strings if not original), b"")
    encoding = encoding or declared_charset(header) or "utf-8"
    catalogue = Catalogue()
    for number, (original, translation) in enumerate(strings, 1):
        try:
            # A translator's name in another encoding does not make the header's fields unusable.
            translations = translation.decode(encoding, "strict" if original else "replace")
            context, separator, key = original.decode(encoding).rpartition("\x04")
        except LookupError:
            raise DataError(f'{path}: unknown encoding "{encoding}"; give its `encoding`') from None
        except UnicodeError:
            catalogue.skipped["wrong-encoding"] += 1
            continue
        singular, has_plural, plural = key.partition("\0")
        catalogue.add(
            Entry(
                context if separator else None,
                singular,
                plural if has_plural else None,
                translations.split("\0"),
                number,
            )
        )
    return catalogue


class _File:
    def __init__(self, data: bytes) -> None:
        self._data, self._order = data, BYTE_ORDERS[data[:4]]
        self._bytes_left = _MOST_SHARING * len(data)

    def strings(self) -> Iterator[tuple[bytes, bytes]]:
        """Yields each original with its translation."""
        revision, count, originals, translations = self._numbers(4, 4)
        if revision >> 16 > 1:
            raise ValueError("an unknown revision")
        for at in range(0, 8 * count, 8):
            yield self._string(originals + at), self._string(translations + at)
        if not revision & 0xFFFF:
            return
        # Messages with a directive such as %<PRIu64> have tables of their own.
        name_count, names_at, count, originals, translations = self._numbers(28, 5)
        names = [self._string(names_at + 8 * i).rstrip(b"\0") for i in range(name_count)]
        names = [name if name == b"I" else b"<%b>" % name for name in names]  # I is a flag
        for at in range(0, 4 * count, 4):
            yield self._assembled(originals + at, names), self._assembled(translations + at, names)

    def _assembled(self, pointer: int, names: list[bytes]) -> bytes:
        [at] = self._numbers(pointer, 1)
        [start] = self._numbers(at, 1)
        parts = []
        while True:
            size, name = self._numbers(at + 4, 2)
            parts.append(self._bytes(start, size))
            if name == _LAST_SEGMENT:
                return b"".join(parts).removesuffix(b"\0")
            parts.append(names[name])
            self._bytes_left -= len(names[name])
            start, at = start + size, at + 8

    def _string(self, at: int) -> bytes:
        size, start = self._numbers(at, 2)
        return self._bytes(start, size)

    def _bytes(self, start: int, size: int) -> bytes:
        self._bytes_left -= size + 1
        if start + size > len(self._data) or self._bytes_left < 0:
            raise ValueError("more text than the file holds")
        return self._data[start : start + size]

    def _numbers(self, at: int, count: int) -> tuple[int, ...]:
        return struct.unpack_from(f"{self._order}{count}I", self._data, at)
