"""The interface of dataset importers. Each is a module with a function `read`."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from mtgraph.config.settings.dataset import Settings
from mtgraph.corpus.formats.base import Format, ReadStats, Source
from mtgraph.corpus.segments import Pair
from mtgraph.events import Events


@dataclass(frozen=True)
class Request:
    settings: Settings
    files: dict[str, Path]  # the user's own, at their real paths, for messages
    format: Format | None  # of those, or of `settings.urls`
    scratch: Path
    downloads: Path  # survives a kill
    events: Events
    stats: ReadStats = field(default_factory=ReadStats)
    formats: dict[str, Format] = field(default_factory=dict)  # of a folder's files, by name
    text_language: str | None = None  # as in `Source`

    @property
    def address(self) -> str:
        return str(self.settings.address)

    def source(self, files: dict[str, Path]) -> Source:
        reading, scratch = self.settings.reading, self.scratch
        return Source(
            files, self.settings, reading, scratch, self.stats, text_language=self.text_language
        )


class Importer(Protocol):
    def read(self, request: Request) -> Iterator[Pair]: ...
