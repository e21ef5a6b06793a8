"""What every source of pretrained models offers. Each is a module with a function `fetch`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from mtgraph.config import locations, model_files
from mtgraph.config.settings.pretrained import Settings
from mtgraph.corpus.compression import uncompressed
from mtgraph.errors import DataError
from mtgraph.events import Events
from mtgraph.text import languages
from mtgraph.tools import archives, releases
from mtgraph.tools.download import download


@dataclass(frozen=True)
class Request:
    settings: Settings
    local: Path  # the user's files, if there is no address
    output: Path  # the model folder to write
    downloads: Path
    scratch: Path
    events: Events

    def folder(self, *marks: str) -> Path | None:
        """The local folder or the unpacked archive, down to where a file matches a mark."""
        address, root = self.settings.address, self.local
        if address and locations.is_published(address):
            releases.fetch_model(address, root := self.scratch / "model")
        elif address and address.endswith(model_files.ARCHIVES):
            packed = download(address, self.downloads, self.events, self.settings.sha256)
            root = self._unpacked(packed, address)
        elif address:
            return None
        elif (root / "archive").is_file():
            root = self._unpacked(root / "archive", "the model's archive")
        for mark in marks:
            if found := sorted(root.rglob(mark), key=lambda path: (len(path.parts), path)):
                return found[0].parent
        raise DataError(f"{address or 'teacher.model'} holds no {marks[0]}, nor any other model")

    def check_languages(self, src: str | None, trg: str | None) -> None:
        """Starting from another pair's model can be meant, so it is no error."""
        ours = self.settings.src, self.settings.trg
        for wanted, found in zip(ours, (src, trg), strict=True):
            if found and languages.canonical(found) and languages.distance(wanted, found) is None:
                self.events.warning(f"the model translates {src} to {trg}, not {' to '.join(ours)}")
                return

    def _unpacked(self, packed: Path, name: str) -> Path:
        archives.extract(uncompressed(packed, self.scratch), self.scratch / "model", name)
        return self.scratch / "model"


class Source(Protocol):
    def fetch(self, request: Request) -> dict[str, str]:
        """Returns what pins the model."""
