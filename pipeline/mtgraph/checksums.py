"""Checksums of local files. Those of large files are remembered, so that planning stays quick."""

import contextlib
import time
from pathlib import Path

import platformdirs

from mtgraph import digest

_LARGE_BYTES = 1 << 20
_SETTLED_SECONDS = 2  # a newer file could change again within one tick of a coarse clock


def of_input(path: Path) -> str:
    """Of a file or folder that a task is given. Code counts without its comments."""
    if path.is_dir():
        files = (file for file in path.rglob("*") if file.is_file())
        return digest.of_value({str(file.relative_to(path)): of_local_file(file) for file in files})
    return digest.of_source(path) if path.suffix in (".py", ".sh") else of_local_file(path)


def of_local_file(path: Path) -> str:
    status = path.stat()
    if status.st_size < _LARGE_BYTES or time.time() - status.st_ctime < _SETTLED_SECONDS:
        return digest.of_file(path)

    # Unlike the modification time, ctime cannot be set back by a program.
    identity = [str(path), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]
    memo = platformdirs.user_cache_path("mtgraph") / "checksums" / digest.of_value(identity)
    with contextlib.suppress(OSError):
        if len(remembered := memo.read_text()) == len(memo.name):
            return remembered
    checksum = digest.of_file(path)
    with contextlib.suppress(OSError):  # a read-only home costs time, not correctness
        memo.parent.mkdir(parents=True, exist_ok=True)
        memo.write_text(checksum)
    return checksum
