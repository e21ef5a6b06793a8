"""Reads a file's bytes whether it is compressed or not. The content decides, never the name."""

import gzip
import zlib
from collections.abc import Iterator
from io import BufferedReader
from pathlib import Path

import zstandard

from mtgraph.errors import DataError

_CHUNK_BYTES = 1 << 20
_ZSTD_INPUT_BYTES = 1 << 14  # small, because all that it expands to is held at once
_ZSTD_WINDOW_BYTES = 1 << 31  # what `zstd --long=31` writes


def read_chunks(path: Path) -> Iterator[bytes]:
    try:
        with path.open("rb") as file:
            magic = file.peek(4)[:4]
            if magic.startswith(b"\x1f\x8b"):
                unzipped = gzip.GzipFile(fileobj=file)
                yield from iter(lambda: unzipped.read(_CHUNK_BYTES), b"")
            elif magic == b"\x28\xb5\x2f\xfd" or magic[1:] == b"\x2a\x4d\x18":  # or skippable
                yield from _zstd_chunks(file)
            else:
                yield from iter(lambda: file.read(_CHUNK_BYTES), b"")
    except (EOFError, gzip.BadGzipFile, zlib.error, zstandard.ZstdError) as error:
        raise DataError(f"{path}: the compressed data is damaged or cut off ({error})") from None
    except OSError as error:
        raise DataError(f"{path}: {error.strerror}") from None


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
