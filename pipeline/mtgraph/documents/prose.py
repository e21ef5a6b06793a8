"""What HTML, Markdown and plain text share: limits, decoding, the review mark and line filling."""

import bisect
import re
import unicodedata
from collections.abc import Iterable, Sequence

import webencodings

from mtgraph.documents.base import Job
from mtgraph.inference.texts import Translated

LINE_END = re.compile(r"\r\n?|\n")
LONGEST_PARAGRAPH = 20_000  # characters
REVIEW_MARK = "<!-- Machine translation by mtgraph, to be reviewed. -->"

_BYTE_ORDER_MARKS = {
    b"\xef\xbb\xbf": "utf-8",
    b"\xff\xfe\0\0": "utf-32le",
    b"\0\0\xfe\xff": "utf-32be",
    b"\xff\xfe": "utf-16le",
    b"\xfe\xff": "utf-16be",
}


class Source:
    """A file's text, and the way back to bytes in the file's own encoding."""

    def __init__(self, content: bytes, job: Job, most_mib: int, label: str = "utf-8") -> None:
        """A byte order mark overrules the encoding's label, which is one that browsers know."""
        self._job = job
        if len(content) > most_mib << 20:
            raise job.error(None, f"it is over {most_mib} MiB, the limit for its format; split it")
        self._mark = next(filter(content.startswith, _BYTE_ORDER_MARKS), b"")
        known = webencodings.lookup(label)
        if self._mark:
            self._encoding = label = _BYTE_ORDER_MARKS[self._mark]
        elif known and known.name not in ("replacement", "x-user-defined"):
            self._encoding = known.codec_info.name
        else:
            raise job.error(None, f"it declares the unknown encoding {label[:40]!r}")
        content = content.removeprefix(self._mark)
        try:
            self.text = content.decode(self._encoding)
        except UnicodeDecodeError as error:
            line = len(LINE_END.findall(content[: error.start].decode(self._encoding))) + 1
            raise job.error(line, f"this is not {label}; save the file as UTF-8") from None
        self._line_starts = [0, *(match.end() for match in LINE_END.finditer(self.text))]
        if "\0" in self.text:
            cause = "a NUL byte, so this is binary or UTF-16 without a byte order mark"
            raise job.error(self.line(self.text.index("\0")), f"{cause}; save the file as UTF-8")
        if self.text.encode(self._encoding, "replace") != content:
            raise job.error(None, f"its {label} cannot be written back as it is; save it as UTF-8")
        first = LINE_END.search(self.text)
        self.line_end = first[0] if first else "\n"

    def line(self, offset: int) -> int:
        return bisect.bisect_right(self._line_starts, offset)

    def encoded(self, text: str) -> bytes:
        """Only HTML can have an encoding that lacks characters, and it has references for them."""
        return self._mark + text.encode(self._encoding, "xmlcharrefreplace")

    def check_length(self, start: int, length: int) -> None:
        if length > LONGEST_PARAGRAPH:
            cause = f"a paragraph has over {LONGEST_PARAGRAPH:,} characters; split it"
            raise self._job.error(self.line(start), cause)

    def count(
        self, starts: Iterable[int], results: Sequence[Translated], failures: dict[int, str]
    ) -> bool:
        """Count each unit, and tell whether any was filled by the model."""
        has_machine_translation = False
        for index, (start, result) in enumerate(zip(starts, results, strict=True)):
            if index in failures:
                self._job.failed(self.line(start), failures[index])
            else:
                self._job.filled(result.origin)
                has_machine_translation |= result.origin == "machine"
        return has_machine_translation


def filled_lines(text: str, width: int, breaks: re.Pattern[str], taken: int = 0) -> list[str]:
    """Break one line into lines of this width, at the spaces that `breaks` matches.

    The first line begins after `taken` columns. A word that is too long stays whole.
    """
    first, *words = breaks.split(text)
    lines, taken = [[first]], taken + columns(first)
    for word in words:
        taken += 1 + columns(word)
        if taken > width:
            lines.append([])
            taken = columns(word)
        lines[-1].append(word)
    return [" ".join(line) for line in lines]


def columns(text: str) -> int:
    """Return the width of text in a monospaced font."""
    if text.isascii():
        return len(text)
    shown = (c for c in text if not unicodedata.combining(c))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in shown)
