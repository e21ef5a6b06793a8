"""`manifest.json`: what a finished task has left, and how that was made."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

import msgspec

from mtgraph import digest, versioned
from mtgraph.errors import MtgraphError
from mtgraph.events import Event
from mtgraph.plan.spec import Step
from mtgraph.store import trash

FORMAT = 1
FILE_NAME = "manifest.json"


class File(msgspec.Struct, frozen=True):
    size: int
    sha256: str


class Provenance(msgspec.Struct, frozen=True, rename="kebab"):
    """All that went into the entry's key, spelt out."""

    kind: str
    own_digest: str
    settings: dict[str, Any]
    uses: dict[str, str]
    modules: dict[str, str]
    environment: dict[str, str]
    files: dict[str, str]  # checksums, by path in the input folder
    inputs: dict[str, str]  # likewise, of what the parents left

    @classmethod
    def of(cls, step: Step, code: digest.Code, parents: Mapping[str, "Manifest"]) -> Self:
        return cls(
            kind=step.kind,
            own_digest=step.own_digest,
            settings=step.settings,
            uses=step.uses,
            modules=code.modules,
            environment=step.environment,
            files={name: file.sha256 for name, file in step.files.items()},
            inputs=input_checksums(step, parents),
        )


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
        if path.is_file() and not trash.is_removed(path)
    }
    lasting = (event for event in events if "message" in event and not event.get("transient"))
    messages = [Message(event["event"], event["message"]) for event in lasting]
    return Manifest(FORMAT, files, provenance, messages, round(seconds, 2))


def read(path: Path) -> Manifest:
    return versioned.decode(path.read_bytes(), Manifest, FORMAT, path)


def input_checksums(step: Step, parents: Mapping[str, Manifest]) -> dict[str, str]:
    """Of every file that the step reads from these parents, by its path in the input folder."""
    found: dict[str, str] = {}
    for name, input_ in step.inputs.items():
        if input_.task not in parents:
            continue
        if not (files := parents[input_.task].under(input_.path)):
            raise MtgraphError(f"{input_.task} left no {input_.path}")
        found |= {name + path.removeprefix(input_.path): f.sha256 for path, f in files.items()}
    return found
