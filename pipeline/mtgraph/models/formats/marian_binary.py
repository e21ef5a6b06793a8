"""Reads and writes the `.bin` container of the Marian that Bergamot is built on.

It is little-endian: a version and the number of items; for each item the length of its name, its
type, its rank and the length of its data; the names; the shapes; a gap; and the data.
"""

import io
import math
import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mtgraph.errors import DataError
from mtgraph.models.formats.int8_weights import Int8Matrix

_VERSION = 1
_ALIGNMENT = 256
_INTGEMM8 = 0x4101  # int8 values, followed by their scale
_PLAIN_TYPES: dict[int, np.dtype[Any]] = {0x404: np.dtype("<f4"), 0x101: np.dtype("i1")}

Item = NDArray[Any] | Int8Matrix


def encode(items: dict[str, Item]) -> bytes:
    codes = {dtype: code for code, dtype in _PLAIN_TYPES.items()}
    headers, names, shapes, blocks = [], [], [], []
    for name, item in items.items():
        if isinstance(item, Int8Matrix):
            code, shape = _INTGEMM8, item.values.shape
            data = item.values.tobytes() + struct.pack("<f", item.scale)
        else:
            code, shape, data = codes[item.dtype], item.shape, item.tobytes()
        names.append(name.encode() + b"\0")
        shapes.append(struct.pack(f"<{len(shape)}i", *shape))
        blocks.append(data + bytes(-len(data) % _ALIGNMENT))
        headers.append(struct.pack("<4Q", len(names[-1]), code, len(shape), len(blocks[-1])))
    head = b"".join([struct.pack("<2Q", _VERSION, len(items)), *headers, *names, *shapes])
    gap = _ALIGNMENT - (len(head) + 8) % _ALIGNMENT
    return b"".join([head, struct.pack("<Q", gap), bytes(gap), *blocks])


def decode(data: bytes) -> dict[str, Item]:
    stream = io.BytesIO(data)

    def take(size: int) -> bytes:
        if size > len(data) - stream.tell():
            raise DataError("the .bin is not a whole Bergamot model: it ends too early")
        return stream.read(size)

    version, count = struct.unpack("<2Q", take(16))
    if version != _VERSION:
        raise DataError("the .bin is not a Bergamot model")
    headers = list(struct.iter_unpack("<4Q", take(32 * count)))
    names = [take(length).rstrip(b"\0").decode(errors="replace") for length, *_ in headers]
    shapes = [np.frombuffer(take(4 * rank), "<u4").tolist() for _, _, rank, _ in headers]
    take(*struct.unpack("<Q", take(8)))
    return {
        name: _item(name, code, shape, take(length))
        for name, shape, (_, code, _, length) in zip(names, shapes, headers, strict=True)
    }


def _item(name: str, code: int, shape: list[int], block: bytes) -> Item:
    if code != _INTGEMM8 and code not in _PLAIN_TYPES:
        raise DataError(f"the .bin stores {name!r} as type {code:#x}, which Bergamot does not use")
    size = math.prod(shape)
    try:
        if code in _PLAIN_TYPES:
            return np.frombuffer(block, _PLAIN_TYPES[code], size).reshape(shape)
        values = np.frombuffer(block, np.int8, size).reshape(shape)
        return Int8Matrix(values, np.frombuffer(block, "<f4", 1, size)[0])
    except (ValueError, OverflowError):
        raise DataError(f"the .bin is damaged: {name!r} does not have its shape") from None
