"""What every provider of datasets offers. Each is a module with this one function."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from mtgraph.config.settings.dataset import Settings
from mtgraph.corpus.segments import Pair
from mtgraph.events import Events


@dataclass(frozen=True)
class Request:
    settings: Settings
    files: dict[str, Path]  # the user's own, at their real paths, for messages
    scratch: Path
    events: Events
    fetched: dict[str, str] = field(default_factory=dict)  # for the importer to fill: checksums


class Importer(Protocol):
    def read(self, request: Request) -> Iterator[Pair]: ...
