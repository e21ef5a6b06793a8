"""What every source of ready-made models offers. Each is a module with a function `fetch`."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from mtgraph.config import locations, model_files
from mtgraph.config.settings.fetch_model import Settings
from mtgraph.corpus.compression import uncompressed
from mtgraph.errors import DataError
from mtgraph.events import Events
from mtgraph.text import languages
from mtgraph.tools import archives, hub, releases
from mtgraph.tools.download import download


@dataclass(frozen=True)
class Request:
    settings: Settings
    local: Path  # the user's files, if there is no address
    output: Path  # the model folder to write
    downloads: Path
    scratch: Path
    events: Events

    def folder(self, *marks: str, is_archive: bool = False) -> Path | None:
        """The local folder or the unpacked archive, down to where a file matches a mark."""
        address, root = self.settings.address, self.local
        if address and locations.is_published(address):
            releases.fetch_model(address, root := self.scratch / "model")
        elif address and (address.endswith(model_files.ARCHIVES) or is_archive):
            packed = download(address, self.downloads, self.events, self.settings.sha256)
            root = self._unpacked(packed, address)
        elif address:
            return None
        elif (root / "archive").is_file():
            root = self._unpacked(root / "archive", "the model's archive")
        for mark in marks:
            if found := sorted(root.rglob(mark), key=lambda path: (len(path.parts), path)):
                return found[0].parent
        if not marks:
            return root
        raise DataError(f"{address or 'the local model'} holds no {marks[0]}, nor any other model")

    def copy_files(self, leave_out: list[str], *marks: str) -> dict[str, str]:
        """Put the model's files into the output, wherever they are, and return what pins them."""
        name = str(self.settings.address)
        if folder := self.folder(*marks):
            hub.copy(folder, self.output, leave_out)
            return {}
        if "://" in name:
            raise DataError(f"{name}: at a URL, such a model must be an archive, such as .zip")
        return {"revision": hub.fetch(name, self.settings.revision, self.output, leave_out)}

    def copy_safetensors(self, leave_out: list[str], *marks: str) -> dict[str, str]:
        """Do the same without pickles. Where the Hub has only those, take their conversion."""
        pins = self.copy_files([*hub.PICKLES, *leave_out], *marks)
        name, commit = str(self.settings.address), pins.get("revision")
        if commit and (conversion := hub.add_converted_weights(name, commit, self.output)):
            pins["weights-revision"] = conversion
            self.events.note(f"{name} has only pickles; its safetensors are from {conversion}")
        if not any(self.output.rglob("*.safetensors")):
            raise DataError(
                "the model has no safetensors weights, and mtgraph opens no pickles. Have it "
                "converted at https://huggingface.co/spaces/safetensors/convert and run again or, "
                "if you trust it, load it in transformers and give what save_pretrained writes"
            )
        return pins

    def check_languages(self, src: str | None, trg: str | None) -> None:
        """Starting from another pair's model can be meant, but comparing with one cannot."""
        ours = self.settings.src, self.settings.trg
        if ours == ("und", "und"):  # A command was given no pair.
            return
        for wanted, found in zip(ours, (src, trg), strict=True):
            if found and languages.canonical(found) and languages.distance(wanted, found) is None:
                problem = f"the model translates {src} to {trg}, not {' to '.join(ours)}"
                if self.settings.needs_pair:
                    raise DataError(f"{problem}, so it cannot be the baseline")
                self.events.warning(problem)
                return

    def _unpacked(self, packed: Path, name: str) -> Path:
        archives.extract(uncompressed(packed, self.scratch), self.scratch / "model", name)
        return self.scratch / "model"


class Source(Protocol):
    def fetch(self, request: Request) -> Mapping[str, object]:
        """Write the model's folder, and return what pins the model."""
