"""Translates a stream line for line, answering as soon as whole lines have arrived."""

from collections.abc import Callable, Iterator
from io import BufferedIOBase

from mtgraph.errors import DataError

_CHUNK_BYTES = 1 << 18


def translate_stream(
    translate: Callable[[list[str]], list[str]], source: BufferedIOBase
) -> Iterator[list[str]]:
    """Yield translations up to the first line that is not UTF-8, and then raise an error."""
    count = 0
    for block in _whole_lines(source):
        lines = []
        for raw in block:
            try:
                lines.append(raw.decode())
            except UnicodeDecodeError:
                break
        yield translate(lines)
        count += len(lines)
        if len(lines) < len(block):
            raise DataError(f"stdin:{count + 1}: not UTF-8; convert the input, as with iconv")


def _whole_lines(source: BufferedIOBase) -> Iterator[list[bytes]]:
    pending = b""
    while chunk := source.read1(_CHUNK_BYTES):
        *lines, pending = (pending + chunk).split(b"\n")
        if lines:
            yield lines
    if pending:
        yield [pending]
