"""What HTML, Markdown and plain text share: limits, decoding, the review mark and line filling."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from mtgraph.documents.base import Job
from mtgraph.documents.editing import Edit, EncodedText
from mtgraph.errors import DataError
from mtgraph.inference.texts import Translated

LINE_END = re.compile(r"\r\n?|\n")
LONGEST_PARAGRAPH = 20_000  # characters
REVIEW_MARK = "<!-- Machine translation by mtgraph, to be reviewed. -->"


class Source:
    """A file's text, and the way back to bytes in the file's own encoding."""

    def __init__(
        self, content: bytes, job: Job, most_mib: int, encoding: str | None = None
    ) -> None:
        if len(content) > most_mib << 20:
            raise job.error(None, f"it is over {most_mib} MiB, the limit for its format; split it")
        self._job = job
        self._file = EncodedText.read(content, job, encoding)
        self.text, self.line_end = self._file.text, self._file.newline
        self.line_starts = line_starts(self.text)
        if self.encoded(self.text) != content:  # Shift JIS has two codes for some characters
            cause = f"its {self._file.encoding} cannot be written back as it is"
            raise job.error(None, f"{cause}; save the file as UTF-8")

    def line(self, offset: int) -> int:
        return self._file.line_at(offset)

    def encoded(self, text: str) -> bytes:
        """Only HTML can have an encoding that lacks characters, and it has references for them."""
        return self._file.edited([Edit(0, len(self.text), text)], "xmlcharrefreplace")

    def check_length(self, start: int, length: int) -> None:
        if length > LONGEST_PARAGRAPH:
            cause = f"a paragraph has over {LONGEST_PARAGRAPH:,} characters; split it"
            raise self.error(start, cause)

    def error(self, offset: int, cause: str) -> DataError:
        return self._job.error(self.line(offset), cause)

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


def line_starts(text: str) -> list[int]:
    return [0, *(match.end() for match in LINE_END.finditer(text))]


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
