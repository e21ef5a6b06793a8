"""Folders as archives, for a journey between machines."""

import tarfile
from pathlib import Path

import zstandard

from mtgraph.store import trash

SUFFIX = ".tar.zst"


def pack(folder: Path, name: str, packed: Path) -> None:
    """`name` is the folder's in the archive."""
    compressor = zstandard.ZstdCompressor(threads=-1, write_checksum=True)
    with (
        zstandard.open(packed, "wb", cctx=compressor) as file,
        tarfile.open(fileobj=file, mode="w|") as archive,
    ):
        archive.add(folder, name, filter=_unless_removed)


def _unless_removed(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
    return None if trash.is_removed(Path(member.name)) else member


def unpack(packed: Path, folder: Path) -> None:
    """Nothing is written outside the folder. Damage raises `ZstdError` or `TarError`."""
    with zstandard.open(packed) as file, tarfile.open(fileobj=file, mode="r|") as archive:
        archive.extractall(folder, filter="data")
