"""What every file format is given, and what it gives back.

A format is a module with one function, `translate(content: bytes, job: Job) -> bytes`. It reads and
writes no file. It raises `job.error(...)` for content that it cannot use, and `NotForModelError`
for a file in other languages than the model's, or one that only shares the format's suffix.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from mtgraph.errors import DataError
from mtgraph.inference.texts import TextTranslator, Translated
from mtgraph.text import languages

_TEXTS_AT_ONCE = 256  # enough to fill the decoder's batches, and few enough to show progress


class NotForModelError(DataError):
    """The file is sound, but not one to translate with this model. In a folder it is skipped."""


@dataclass
class Summary:
    """Counts units: a catalogue's messages, or a document's paragraphs and other blocks."""

    memory: int = 0
    machine: int = 0
    kept: int = 0  # already translated, locked, or not to be translated
    failed: int = 0  # left untranslated, each with a warning
    warnings: list[str] = field(default_factory=list)

    def add(self, other: "Summary") -> None:
        self.memory += other.memory
        self.machine += other.machine
        self.kept += other.kept
        self.failed += other.failed
        self.warnings += other.warnings


@dataclass
class Job:
    """The translation of one file."""

    translator: TextTranslator
    name: str  # of the file, for messages
    earlier: bytes | None = None  # an earlier output, whose translations a catalogue keeps
    progress: Callable[[int, int], None] | None = None  # gets the texts done, and their total
    summary: Summary = field(default_factory=Summary)

    @property
    def src(self) -> str:
        return self.translator.src

    @property
    def trg(self) -> str:
        return self.translator.trg

    def translated(self, texts: Sequence[str]) -> list[Translated]:
        """Translate a file's texts, each distinct one once. This counts nothing."""
        distinct = list(dict.fromkeys(texts))
        found: dict[str, Translated] = {}
        for start in range(0, len(distinct), _TEXTS_AT_ONCE):
            if self.progress:
                self.progress(start, len(distinct))
            batch = distinct[start : start + _TEXTS_AT_ONCE]
            found.update(zip(batch, self.translator.translated(batch), strict=True))
        return [found[text] for text in texts]

    def filled(self, origin: Literal["memory", "machine"]) -> None:
        """Count a unit whose translation is written."""
        if origin == "memory":
            self.summary.memory += 1
        else:
            self.summary.machine += 1

    def kept(self, count: int = 1) -> None:
        """Count units that are meant to stay as they are."""
        self.summary.kept += count

    def failed(self, line: int | None, cause: str) -> None:
        """Count a unit that stays as it is because its translation cannot be used."""
        self.summary.failed += 1
        self.warn(line, f"left untranslated: {cause}")

    def warn(self, line: int | None, message: str) -> None:
        self.summary.warnings.append(f"{self._place(line)}: {message}")

    def error(self, line: int | None, cause: str) -> DataError:
        return DataError(f"{self._place(line)}: {cause}")

    def check_languages(self, source: str | None = None, target: str | None = None) -> None:
        """Refuse a file that states other languages than the model's."""
        for role, stated, own in ("source", source, self.src), ("target", target, self.trg):
            language = languages.of_label(stated) if stated else None
            if language and languages.distance(own, language) is None:
                raise NotForModelError(
                    f"{self.name}: its {role} language is {stated}, "
                    f"but the model translates {self.src} to {self.trg}"
                )

    def _place(self, line: int | None) -> str:
        return f"{self.name}:{line}" if line else self.name


class Format(Protocol):
    def translate(self, content: bytes, job: Job) -> bytes:
        """Return the whole translated file."""
