"""Reads and writes the JSON files that configure a Hugging Face model."""

import json
from pathlib import Path
from typing import Any


def read(path: Path) -> dict[str, Any]:
    """Return the file's keys, or none if there is no such file."""
    return dict(json.loads(path.read_bytes())) if path.exists() else {}


def write(path: Path, document: object) -> None:
    path.unlink(missing_ok=True)  # a copy from the store is read-only
    path.write_text(json.dumps(document, indent=2) + "\n", encoding="utf-8")


def update(path: Path, **keys: object) -> None:
    write(path, read(path) | keys)
