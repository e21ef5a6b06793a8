"""Reads and writes a lexical shortlist in Marian's binary format.

The file is little-endian: six u64 (a magic number, a checksum, `first`, `best`, and the numbers of
offsets and of ids), the offsets as u64, and the ids as u32.
"""

import struct
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from mtgraph.errors import DataError

FILE_NAME = "shortlist.bin"
_MAGIC = 0xF11A48D5013417F5
_HEADER = struct.Struct("<6Q")


@dataclass(frozen=True, eq=False)
class Shortlist:
    """The target pieces that each source piece is likely to be translated by."""

    offsets: NDArray[np.uint64]  # into `ids`: one for each source piece, and one for the end
    ids: NDArray[np.uint32]  # sorted for each source piece
    first: int = 50  # target ids below this are always allowed
    best: int = 50  # how many translations of each source piece were chosen

    @classmethod
    def of(cls, targets: Iterable[Iterable[int]], first: int = 50, best: int = 50) -> Self:
        """Build a shortlist from the target ids of every source piece, in the order of its id."""
        rows = [np.unique(np.fromiter(own, np.uint32)) for own in targets]
        offsets = np.cumsum([0, *map(len, rows)]).astype(np.uint64)
        return cls(offsets, np.concatenate([np.empty(0, np.uint32), *rows]), first, best)

    def __len__(self) -> int:
        """Return the number of source pieces."""
        return len(self.offsets) - 1

    def targets(self, source: int) -> NDArray[np.uint32]:
        return self.ids[int(self.offsets[source]) : int(self.offsets[source + 1])]

    def check_sizes(self, source_pieces: int, target_pieces: int) -> None:
        if len(self) != source_pieces or self.ids.max(initial=0) >= target_pieces:
            raise DataError("the shortlist was made for another vocabulary than the model's")

    def save(self, path: Path) -> None:
        sizes = struct.pack("<4Q", self.first, self.best, len(self.offsets), len(self.ids))
        body = sizes + self.offsets.astype("<u8").tobytes() + self.ids.astype("<u4").tobytes()
        path.write_bytes(struct.pack("<2Q", _MAGIC, _checksum(body)) + body)

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read a shortlist and check its structure. Like Firefox, this ignores the checksum."""
        data = path.read_bytes()
        if len(data) < _HEADER.size or _HEADER.unpack_from(data)[0] != _MAGIC:
            raise DataError(f"{path} is not a shortlist in Marian's binary format")
        _, _, first, best, offset_count, id_count = _HEADER.unpack_from(data)
        ids_start = _HEADER.size + 8 * offset_count
        if not offset_count or len(data) != ids_start + 4 * id_count:
            raise DataError(f"{path}: the shortlist is damaged: it has the wrong length")
        offsets = np.frombuffer(data, "<u8", offset_count, _HEADER.size)
        if offsets[0] or offsets[-1] != id_count or (offsets[1:] < offsets[:-1]).any():
            raise DataError(f"{path}: the shortlist is damaged: its offsets are out of order")
        return cls(offsets, np.frombuffer(data, "<u4", id_count, ids_start), first, best)


def _checksum(body: bytes) -> int:
    """Combine the whole 64-bit words as Marian's `hashMem` does."""
    value = 0
    for word in np.frombuffer(body, "<u8", len(body) // 8).tolist():
        value = (value ^ (word + 0x9E3779B9 + (value << 6) + (value >> 2))) & (2**64 - 1)
    return value
