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
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",  # before UTF-16, whose mark it starts with
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def one_line(segment: str) -> str:
    return segment if segment.isprintable() else _BREAKS.sub(" ", segment)


def read_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    """Lines without their ends. Only LF ends a line, or CR in a file that has no LF."""
    pending, line_end, count = "", "", 0
    for text in read_text(path, encoding):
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


def read_text(path: Path, encoding: str | None = None) -> Iterator[str]:
    """In pieces. A byte order mark outranks `encoding`; without either it is UTF-8."""
    chunks = filter(None, read_chunks(path))
    first = next(chunks, b"")
    marked = (name for mark, name in _BYTE_ORDER_MARKS.items() if first.startswith(mark))
    encoding = next(marked, encoding) or _unmarked_encoding(path, first)

    decoder = codecs.getincrementaldecoder(encoding)()
    line = 1
    for chunk in itertools.chain([first], chunks, [b""]):
        try:
            text = decoder.decode(chunk, final=not chunk)
        except UnicodeDecodeError as error:
            line += error.object[: error.start].count(b"\n")
            name = encoding.removesuffix("-sig").upper()
            raise DataError(
                f"{path}:{line}: byte 0x{error.object[error.start]:02x} is not {name}; save the "
                "file as UTF-8, or give the dataset its `encoding`, such as cp1252 or shift_jis"
            ) from None
        except UnicodeError as error:  # as for UTF-16 without its mark
            raise DataError(
                f"{path}:{line}: {error}; give the dataset another `encoding`"
            ) from None
        line += text.count("\n")
        yield text


def _unmarked_encoding(path: Path, first: bytes) -> str:
    if first.count(0) <= len(first) // 10 + 1:
        return "utf-8"
    raise DataError(
        f"{path}:1: not text, or UTF-16 without its mark; "
        "give the dataset its `format`, or `encoding: utf-16-le`"
    )
