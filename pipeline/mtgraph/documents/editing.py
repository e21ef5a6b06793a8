"""Changes stretches of a file's text, and keeps all of its other bytes."""

import bisect
import codecs
import functools
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

from mtgraph.documents.base import Job
from mtgraph.models.tokenizers.slots import replaced

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",  # before UTF-16, whose mark it starts with
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_LINE_END = re.compile(r"\r\n?|\n")


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def applied(text: str, edits: Iterable[Edit]) -> str:
    """Apply edits that do not overlap. Insertions at one place keep their order."""
    return replaced(text, sorted(edits, key=lambda edit: (edit.start, edit.end)))


@dataclass
class EncodedText:
    text: str
    encoding: str
    byte_order_mark: bytes

    @classmethod
    def read(cls, content: bytes, job: Job, declared: str | None = None) -> Self:
        """A byte order mark outranks the declared encoding, which defaults to UTF-8."""
        mark = next(filter(content.startswith, _BYTE_ORDER_MARKS), b"")
        encoding = _BYTE_ORDER_MARKS.get(mark, declared or "utf-8")
        try:
            text = content[len(mark) :].decode(encoding)
        except UnicodeDecodeError as error:
            line = error.object[: error.start].count(b"\n") + 1
            cause = f"byte 0x{error.object[error.start]:02x} is not {encoding.upper()}"
            raise job.error(line, f"{cause}; save the file as UTF-8") from None
        except (LookupError, UnicodeError):
            raise job.error(1, f'unknown encoding "{encoding}"; save the file as UTF-8') from None
        if "\0" in text:
            raise job.error(1, "it has NUL bytes, and so is not text; save the file as UTF-8")
        return cls(text, encoding, mark)

    @functools.cached_property
    def newline(self) -> str:
        first = _LINE_END.search(self.text)
        return first[0] if first else "\n"

    def line_at(self, offset: int) -> int:
        return bisect.bisect_right(self._line_starts, offset)

    def space_before(self, offset: int) -> str:
        """Return the line end and indentation before an offset, or else the spaces before it."""
        start = offset
        while start and self.text[start - 1] in " \t":
            start -= 1
        is_first_in_line = self.text[start - 1 : start] in ("\r", "\n")
        return (self.newline if is_first_in_line else "") + self.text[start:offset]

    def edited(self, edits: Iterable[Edit], errors: str = "strict") -> bytes:
        return self.byte_order_mark + applied(self.text, edits).encode(self.encoding, errors)

    @functools.cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(end.end() for end in _LINE_END.finditer(self.text))]
