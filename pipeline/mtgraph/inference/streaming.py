"""Translates a stream line for line, answering as soon as whole lines have arrived."""

from collections.abc import Iterator
from io import BufferedIOBase

from mtgraph.errors import DataError
from mtgraph.inference.decoders.base import LineTranslator

_CHUNK_BYTES = 1 << 18


def translate_stream(translator: LineTranslator, source: BufferedIOBase) -> Iterator[list[str]]:
    """Yield translations up to the first line that is not UTF-8, and then raise an error."""
    count = 0
    for block in _whole_lines(source):
        lines = []
        for raw in block:
            try:
                lines.append(raw.decode())
            except UnicodeDecodeError:
                break
        yield translator.translate(lines)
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
