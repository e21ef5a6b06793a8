"""Unpacks a tar archive, inside its folder and within a limit."""

import tarfile
from pathlib import Path

from mtgraph.errors import DataError

MOST_EXPANSION = 200  # times the archive's size; text compresses about tenfold at best
ALWAYS_ALLOWED_BYTES = 64 << 20


def largest_expansion(archive: Path) -> int:
    return max(ALWAYS_ALLOWED_BYTES, MOST_EXPANSION * archive.stat().st_size)


def extract(archive: Path, folder: Path, name: str) -> None:
    """`name` is what messages call the archive."""
    allowed = largest_expansion(archive)
    try:
        with tarfile.open(archive, "r|*") as members:
            for member in members:
                allowed -= member.size
                if allowed < 0:
                    raise DataError(f"{name} expands more than {MOST_EXPANSION} times")
                members.extract(member, folder, filter="data")
    except (tarfile.TarError, EOFError) as error:
        raise DataError(f"{name}: not a tar archive that can be unpacked safely: {error}") from None
