"""A model's lineage: the sets that it was tested on, and the sources that it has trained on.

It covers the models that it was fine-tuned from, as far as they are known. It holds no training
text, so it can travel with a model whose corpus cannot.
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec
import numpy as np
import polars as pl
from numpy.typing import NDArray

from mtgraph import versioned
from mtgraph.config.settings import lineage
from mtgraph.config.settings.lineage import Description, ListedSet
from mtgraph.corpus.segments import Corpus, Pair, batched, read_segments
from mtgraph.filters.near_duplicates import near_duplicate_hashes

_HASH = np.dtype("<u8")
_SEED = 0
_HASHES_AT_ONCE = 1 << 22
_PARTS = 16  # Duplicates are removed from one at a time, which takes that much less memory.


@dataclass(frozen=True)
class NamedSet:
    name: str
    pairs: list[Pair]
    is_inherited: bool = False


@dataclass(frozen=True)
class Lineage:
    folder: Path
    description: Description

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / lineage.DESCRIPTION
        return cls(folder, versioned.decode(path.read_bytes(), Description, lineage.FORMAT, path))

    @property
    def seen(self) -> Path:
        return self.folder / lineage.SEEN

    def test_sets(self) -> list[NamedSet]:
        pairs = iter(Corpus.at(self.folder, lineage.SIDES, lineage.TESTS))
        return [
            NamedSet(each.name, list(itertools.islice(pairs, each.pairs)), each.is_inherited)
            for each in self.description.test_sets
        ]


def describe(folder: Path, sets: Sequence[NamedSet], knows_training: bool, inherits: bool) -> None:
    """Write all of a lineage but `seen.bin`."""
    Corpus.at(folder, lineage.SIDES, lineage.TESTS).write(p for each in sets for p in each.pairs)
    listed = [ListedSet(each.name, len(each.pairs), each.is_inherited) for each in sets]
    text = msgspec.json.encode(Description(lineage.FORMAT, listed, knows_training, inherits))
    (folder / lineage.DESCRIPTION).write_bytes(msgspec.json.format(text) + b"\n")


def write_seen(path: Path, sources: Path | None, inherited: Path | None, scratch: Path) -> None:
    """Write the hashes of a text's segments, and those of another such file, each of them once."""
    with (own := scratch / lineage.SEEN).open("wb") as file:
        for segments in batched(read_segments(sources)) if sources else ():
            file.write(_hashes(segments).tobytes())
    with path.open("wb") as file:
        for part in range(_PARTS):
            chunks = _chunks(filter(None, [own, inherited]))
            found = [chunk[chunk % _PARTS == part] for chunk in chunks]
            file.write(np.unique(np.concatenate([np.zeros(0, _HASH), *found])).tobytes())


def trained_on(seen: Path, sets: Sequence[NamedSet]) -> list[set[int]]:
    """Return, for each set, the rows whose source is a near duplicate of one that was seen."""
    hashes = [_hashes([source for source, _ in each.pairs]) for each in sets]
    wanted = pl.Series(np.concatenate([np.zeros(0, _HASH), *hashes])).implode()
    found: set[int] = set()
    for chunk in map(pl.Series, _chunks([seen])):
        found.update(chunk.filter(chunk.is_in(wanted)))
    return [{row for row, value in enumerate(own.tolist()) if value in found} for own in hashes]


def _hashes(segments: list[str]) -> NDArray[np.uint64]:
    if not segments:
        return np.zeros(0, _HASH)
    return near_duplicate_hashes(pl.Series(segments), _SEED).astype(_HASH)


def _chunks(paths: Iterable[Path]) -> Iterator[NDArray[np.uint64]]:
    for path in paths:
        with path.open("rb") as file:
            while data := file.read(_HASHES_AT_ONCE * _HASH.itemsize):
                yield np.frombuffer(data, _HASH)
