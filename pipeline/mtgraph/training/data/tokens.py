"""A corpus as token ids: encoded once, kept on disk and memory-mapped."""

import itertools
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtgraph.corpus.segments import batched
from mtgraph.models.tokenizers.base import Tokenizers
from mtgraph.training.data.material import Material

_PAIRS_AT_ONCE = 5000


class Part(NamedTuple):
    start: int
    pairs: int
    target_tokens: int
    weight: float

    @property
    def draws(self) -> int:
        """How many of its pairs an epoch holds."""
        return max(round(self.pairs * self.weight), min(self.pairs, 1))


@dataclass(frozen=True)
class TokenizedCorpus:
    folder: Path
    parts: list[Part]
    left_out: int
    unknown: int  # target tokens that the vocabulary lacks

    def __len__(self) -> int:
        return sum(part.pairs for part in self.parts)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process maps the files again, rather than being sent a copy."""
        return TokenizedCorpus, (self.folder, self.parts, self.left_out, self.unknown)

    @property
    def epoch_pairs(self) -> int:
        return sum(part.draws for part in self.parts)

    @property
    def epoch_tokens(self) -> int:
        """On the target side. With fractional weights, this is the mean over the epochs."""
        return sum(p.target_tokens * p.draws // p.pairs for p in self.parts if p.pairs)

    def pair(self, index: int) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        start, middle, end = self._bounds[2 * index : 2 * index + 3]
        return self._ids[start:middle], self._ids[middle:end]

    def lengths(self, indices: NDArray[np.int64]) -> NDArray[np.int64]:
        """(2, pairs): of the sources, and of the targets."""
        bounds: NDArray[np.int64] = self._bounds[2 * indices + np.arange(3)[:, None]]
        return bounds[1:] - bounds[:-1]

    def unmap(self) -> None:
        """Let go of the files. A network file system cannot remove one that is mapped."""
        for name in ("_ids", "_bounds"):
            vars(self).pop(name, None)

    @cached_property
    def _ids(self) -> NDArray[np.int32]:
        """First source, first target, second source..."""
        return np.asarray(np.memmap(self.folder / "ids", np.int32, "r"))

    @cached_property
    def _bounds(self) -> NDArray[np.int64]:
        """Where each of those starts, and where the last one ends."""
        return np.asarray(np.memmap(self.folder / "bounds", np.int64, "r"))


def tokenize(
    material: Material, tokenizers: Tokenizers, max_tokens: int, folder: Path
) -> TokenizedCorpus:
    """Pairs with a side of more than `max_tokens` are left out."""
    folder.mkdir()
    parts: list[Part] = []
    end = left_out = unknown = 0
    with (folder / "ids").open("wb") as ids, (folder / "bounds").open("wb") as bounds:
        np.zeros(1, np.int64).tofile(bounds)
        for weight, text in material.parts():
            count = target_tokens = 0
            for batch in batched(text, _PAIRS_AT_ONCE):
                sources, targets = zip(*batch, strict=True)
                sides = tokenizers.src.encode(sources), tokenizers.trg.encode(targets)
                pairs = [p for p in zip(*sides, strict=True) if max(map(len, p)) <= max_tokens]
                segments = list(itertools.chain.from_iterable(pairs))
                np.fromiter(itertools.chain.from_iterable(segments), np.int32).tofile(ids)
                lengths = np.fromiter(map(len, segments), np.int64)
                (end + lengths.cumsum()).tofile(bounds)
                end += int(lengths.sum())
                count += len(pairs)
                left_out += len(batch) - len(pairs)
                target_tokens += int(lengths[1::2].sum())
                unknown += sum(target.count(tokenizers.trg.unknown) for _, target in pairs)
            parts.append(Part(sum(part.pairs for part in parts), count, target_tokens, weight))
    return TokenizedCorpus(folder, parts, left_out, unknown)
