"""`manifest.json`: what a finished task has left, and how that was made."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

import msgspec

from mtgraph import digest, versioned
from mtgraph.config.spec import Step
from mtgraph.errors import MtgraphError
from mtgraph.events import Event

FORMAT = 1
FILE_NAME = "manifest.json"


class File(msgspec.Struct, frozen=True):
    size: int
    sha256: str


class Provenance(msgspec.Struct, frozen=True):
    """All that went into the entry's key, spelt out."""

    kind: str
    settings: dict[str, Any]
    modules: dict[str, str]
    environment: dict[str, str]
    inputs: dict[str, str]

    @classmethod
    def of(cls, step: Step, code: digest.Code, parents: Mapping[str, "Manifest"]) -> Self:
        inputs = input_checksums(step, parents)
        return cls(step.name, step.settings, code.modules, step.environment, inputs)


class Message(msgspec.Struct, frozen=True):
    level: str  # note or warning
    text: str


class Manifest(msgspec.Struct, frozen=True):
    format: int
    files: dict[str, File]
    provenance: Provenance
    messages: list[Message]
    seconds: float

    def under(self, path: str) -> dict[str, File]:
        """The file of that name, or the files in the folder of that name."""
        return {name: f for name, f in self.files.items() if f"{name}/".startswith(f"{path}/")}

    def write(self, path: Path) -> None:
        path.write_bytes(msgspec.json.format(msgspec.json.encode(self)))


def describe(
    output: Path, provenance: Provenance, events: Iterable[Event], seconds: float
) -> Manifest:
    files = {
        str(path.relative_to(output)): File(path.stat().st_size, digest.of_file(path))
        for path in sorted(output.rglob("*"))
        if path.is_file()
    }
    messages = [Message(event["event"], event["message"]) for event in events if "message" in event]
    return Manifest(FORMAT, files, provenance, messages, round(seconds, 2))


def read(path: Path) -> Manifest:
    return versioned.decode(path.read_bytes(), Manifest, FORMAT, path)


def input_checksums(step: Step, parents: Mapping[str, Manifest]) -> dict[str, str]:
    """The checksum of every file that the step reads, by its path in the input folder."""
    found = {name: file.sha256 for name, file in step.files.items()}
    for name, input_ in step.inputs.items():
        if not (files := parents[input_.task].under(input_.path)):
            raise MtgraphError(f"{input_.task} left no {input_.path}")
        found |= {name + path.removeprefix(input_.path): f.sha256 for path, f in files.items()}
    return found
