"""Reads a file within the size limit, and writes one whole or not at all."""

import os
import secrets
import shutil
from pathlib import Path

from mtgraph.errors import DataError

LARGEST_FILE = 64 << 20  # bytes; a file and its translation are held in RAM

Stamp = tuple[int, int] | None  # a file's size and time, if it exists


def read(path: Path) -> bytes:
    with path.open("rb") as file:
        content = file.read(LARGEST_FILE + 1)
    if len(content) > LARGEST_FILE:
        raise DataError(f"{path}: it has over {LARGEST_FILE >> 20} MiB; split it")
    return content


def stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_size, status.st_mtime_ns


def write(path: Path, content: bytes, expected: Stamp) -> None:
    """Write the file, unless someone has made or changed it since it had the expected stamp."""
    target = path.resolve()  # so that a link stays a link
    draft = target.with_name(f".mtgraph-{secrets.token_hex(8)}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if stamp(target) != expected:
                raise DataError(f"{path}: it changed during the translation, and is left as it is")
            if expected:
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
