"""The interface of file formats. Each is a module with a function `read`."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from mtgraph.config.sections.datasets import Reading
from mtgraph.config.settings.base import LanguagePair
from mtgraph.corpus.segments import Pair
from mtgraph.errors import DataError


class OtherLanguagesError(DataError):
    """The file is sound, but it is not in the config's languages. A folder skips such a file."""


@dataclass
class ReadStats:
    """What a reader learns on the way, for `stats.json`."""

    fetched: dict[str, str] = field(default_factory=dict)  # checksums or revisions, by address
    licence: str | None = None
    skipped: Counter[str] = field(default_factory=Counter)  # rows or units, by reason
    first_skipped: dict[str, str] = field(default_factory=dict)  # places by reason, for the log
    is_by_position: bool = False  # whether a table was read although no headings name its columns

    def skip(self, reason: str, where: str) -> None:
        self.skipped[reason] += 1
        self.first_skipped.setdefault(reason, where)


@dataclass(frozen=True)
class Source:
    files: dict[str, Path]  # "src" and "trg", or "pairs"
    languages: LanguagePair
    reading: Reading
    scratch: Path
    stats: ReadStats
    # In a folder or a glob, the locale that the file's path names, as in `de/LC_MESSAGES/a.po`.
    # A catalogue whose header names no language is in this one.
    path_language: str | None = None
    # The one language that is wanted, if any. A row that is no pair then gives its text twice.
    text_language: str | None = None

    @property
    def path(self) -> Path:
        return self.files["pairs"]


class Format(Protocol):
    def read(self, source: Source) -> Iterator[Pair]: ...


def renamed(error: DataError, names: dict[str, str]) -> DataError:
    """Returns the error with the user's names for files in place of those of our copies."""
    message = str(error)
    for ours, theirs in names.items():
        message = message.replace(ours, theirs)
    return type(error)(message)
