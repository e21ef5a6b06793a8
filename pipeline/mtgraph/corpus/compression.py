"""Reads a file's bytes whether it is compressed or not. The content decides, never the name."""

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Iterator
from io import BufferedReader
from pathlib import Path

import zstandard

from mtgraph.errors import DataError
from mtgraph.tools.archives import MOST_EXPANSION, largest_expansion

_CHUNK_BYTES = 1 << 20
_ZSTD_INPUT_BYTES = 1 << 12  # small, because all that it expands to is held at once
_ZSTD_WINDOW_BYTES = 1 << 31  # what `zstd --long=31` writes
_ZSTD = re.compile(rb"\x28\xb5\x2f\xfd|.\x2a\x4d\x18", re.DOTALL)  # a frame, or a skippable one
_OPENERS = {rb"\x1f\x8b": gzip.open, rb"\xfd7zXZ\x00": lzma.open, rb"BZh[1-9]1AY&SY": bz2.open}


def read_chunks(path: Path) -> Iterator[bytes]:
    try:
        allowed = largest_expansion(path)
        with path.open("rb") as file:
            for chunk in _chunks(file):
                allowed -= len(chunk)
                if allowed < 0:
                    raise DataError(
                        f"{path} expands more than {MOST_EXPANSION} times; unpack it first"
                    )
                yield chunk
    except (EOFError, OSError, lzma.LZMAError, zlib.error, zstandard.ZstdError) as error:
        if reason := getattr(error, "strerror", None):
            raise DataError(f"{path}: {reason}") from None
        raise DataError(f"{path}: the compressed data is damaged or cut off ({error})") from None


def head(path: Path, size: int) -> bytes:
    data = b""
    for chunk in read_chunks(path):
        if len(data := data + chunk) >= size:
            break
    return data[:size]


def uncompressed(path: Path, scratch: Path) -> Path:
    """Returns a file in which a reader can seek: this one, or else an uncompressed copy."""
    with path.open("rb") as file:
        if file.read(16) == head(path, 16):
            return path
    with (scratch / "uncompressed").open("wb") as copy:
        copy.writelines(read_chunks(path))
    return scratch / "uncompressed"


def _chunks(file: BufferedReader) -> Iterator[bytes]:
    magic = file.peek(10)
    if _ZSTD.match(magic):
        return _zstd_chunks(file)
    opener = next((opener for mark, opener in _OPENERS.items() if re.match(mark, magic)), None)
    stream = opener(file) if opener else file  # type: ignore[operator]
    return iter(lambda: stream.read(_CHUNK_BYTES), b"")


def _zstd_chunks(file: BufferedReader) -> Iterator[bytes]:
    """zstandard's own stream reader takes a file that was cut off for a whole one."""
    decompressor = zstandard.ZstdDecompressor(max_window_size=_ZSTD_WINDOW_BYTES)
    frame = decompressor.decompressobj()
    while data := file.read(_ZSTD_INPUT_BYTES):
        while data:
            if frame.eof:
                frame = decompressor.decompressobj()
            yield frame.decompress(data)
            data = frame.unused_data
    if not frame.eof:
        raise EOFError("it ends inside a frame")
