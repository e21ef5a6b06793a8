"""Writes and reads an `alignments/` folder: the source piece that each target piece is linked to.

`links` holds an int16 for each target piece of the training set: a position in the pair's source,
or `UNALIGNED`. `bounds` holds the int64 offset of each pair's links, and then their total.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from mtgraph import versioned
from mtgraph.config.settings.base import Record
from mtgraph.errors import DataError
from mtgraph.training.data.tokens import Segments, TokenizedCorpus

FORMAT = 1
UNALIGNED = -1
_DESCRIPTION = "alignments.json"


class _Description(Record, frozen=True):
    format: int
    pairs: int
    target_tokens: int


@dataclass(frozen=True)
class Alignments:
    folder: Path

    def __reduce__(self) -> tuple[Any, ...]:
        """Make another process map the files again, instead of receiving a copy."""
        return Alignments, (self.folder,)

    @classmethod
    def write(cls, folder: Path, blocks: Iterable[Segments]) -> Self:
        """Write the links of consecutive blocks of pairs. Each pair's links are one segment."""
        folder.mkdir()
        pairs = end = 0
        with (folder / "links").open("wb") as links, (folder / "bounds").open("wb") as bounds:
            np.zeros(1, np.int64).tofile(bounds)
            for block in blocks:
                block.ids.astype(np.int16).tofile(links)
                (end + block.lengths.cumsum()).tofile(bounds)
                pairs, end = pairs + len(block.lengths), end + len(block.ids)
        (folder / _DESCRIPTION).write_bytes(msgspec.json.encode(_Description(FORMAT, pairs, end)))
        return cls(folder)

    @classmethod
    def load(cls, folder: Path, corpus: TokenizedCorpus) -> Self:
        """Open the alignments, and check that they were made for this corpus."""
        text = (folder / _DESCRIPTION).read_bytes()
        stored = versioned.decode(text, _Description, FORMAT, folder)
        tokens = sum(part.target_tokens for part in corpus.parts)
        if (stored.pairs, stored.target_tokens) != (len(corpus), tokens):
            raise DataError(
                f"{folder} aligns {stored.pairs:,} pairs with {stored.target_tokens:,} target "
                f"pieces, but the training set has {len(corpus):,} with {tokens:,}"
            )
        return cls(folder)

    def of_pair(self, index: int) -> NDArray[np.int16]:
        return self.stretch(index, index + 1)

    def stretch(self, start: int, end: int) -> NDArray[np.int16]:
        """Return the links of the pairs from `start` up to `end`, one pair after the other."""
        return self._links[self._bounds[start] : self._bounds[end]]

    def unmap(self) -> None:
        """Let go of the files. A network file system cannot remove one that is mapped."""
        for name in ("_links", "_bounds"):
            vars(self).pop(name, None)

    @cached_property
    def _links(self) -> NDArray[np.int16]:
        return np.asarray(np.memmap(self.folder / "links", np.int16, "r"))

    @cached_property
    def _bounds(self) -> NDArray[np.int64]:
        return np.asarray(np.memmap(self.folder / "bounds", np.int64, "r"))
