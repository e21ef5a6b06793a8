"""`manifest.json`: what an entry of the store holds, and how it was made."""

from typing import Any

import msgspec

FORMAT = 1


class File(msgspec.Struct, frozen=True):
    size: int
    sha256: str


class Provenance(msgspec.Struct, frozen=True):
    """All that went into the entry's key, spelt out."""

    kind: str
    settings: dict[str, Any]
    modules: dict[str, str]
    environment: dict[str, str]
    inputs: dict[str, str]  # checksums, by path in the step's input folder


class Message(msgspec.Struct, frozen=True):
    level: str  # note or warning
    text: str


class Manifest(msgspec.Struct, frozen=True):
    format: int
    files: dict[str, File]
    provenance: Provenance
    messages: list[Message]
    seconds: float
