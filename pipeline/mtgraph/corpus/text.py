"""Reads the lines of a text file as people save them: any line ends, any Unicode encoding."""

import codecs
import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from mtgraph.corpus.compression import read_chunks
from mtgraph.errors import DataError

LONGEST_LINE = 1 << 24  # characters
# All that some tool takes for the end of a line or a field.
_BREAKS = re.compile("[\t\n\v\f\r\x1c-\x1e\x85\u2028\u2029]")
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",  # before UTF-16, whose mark it starts with
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def one_line(segment: str) -> str:
    return segment if segment.isprintable() else _BREAKS.sub(" ", segment)


def read_lines(path: Path) -> Iterator[str]:
    """Lines without their ends. Only LF ends a line, or CR in a file that has no LF."""
    pending, line_end, count = "", "", 0
    for text in _decoded(path):
        pending += text
        if "\n" in text:
            line_end = line_end or "\n"
        elif len(pending) > LONGEST_LINE:
            line_end = line_end or "\r"
        if line_end:
            *lines, pending = pending.split(line_end)
            count += len(lines)
            yield from (line.removesuffix("\r") for line in lines)
        if len(pending) > LONGEST_LINE:
            raise DataError(f"{path}:{count + 1}: a line of over {LONGEST_LINE:,} characters")
    if pending:
        last = pending.removesuffix("\r")
        yield from [last] if line_end else last.split("\r")


def _decoded(path: Path) -> Iterator[str]:
    chunks = filter(None, read_chunks(path))
    first = next(chunks, b"")
    marked = (name for mark, name in _BYTE_ORDER_MARKS.items() if first.startswith(mark))
    encoding = next(marked, "utf-8-sig")
    if encoding == "utf-8-sig" and first.count(0) > len(first) // 10 + 1:
        raise DataError(f"{path}:1: not text, or UTF-16 without its mark; save it as UTF-8")

    decoder = codecs.getincrementaldecoder(encoding)()
    line = 1
    for chunk in itertools.chain([first], chunks, [b""]):
        try:
            text = decoder.decode(chunk, final=not chunk)
        except UnicodeDecodeError as error:
            line += error.object[: error.start].count(b"\n")
            name = encoding.removesuffix("-sig").upper()
            problem = f"byte 0x{error.object[error.start]:02x} is not {name}"
            raise DataError(f"{path}:{line}: {problem}; save the file as UTF-8") from None
        line += text.count("\n")
        yield text
