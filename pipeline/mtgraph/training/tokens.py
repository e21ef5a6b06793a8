"""A corpus as token ids: encoded once, kept on disk and memory-mapped."""

import itertools
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mtgraph.corpus.segments import Corpus, batched
from mtgraph.errors import DataError
from mtgraph.models import slots
from mtgraph.models.vocabulary import Vocabularies
from mtgraph.training.engines.base import Course


@dataclass(frozen=True)
class TokenizedCorpus:
    ids: NDArray[np.int32]  # first source, first target, second source...
    bounds: NDArray[np.int64]  # where each of those starts, and where the last one ends
    left_out: int

    def __len__(self) -> int:
        return len(self.bounds) // 2

    @property
    def target_tokens(self) -> int:
        return int(self.bounds[2::2].sum() - self.bounds[1::2].sum())

    def pair(self, index: int) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        start, middle, end = self.bounds[2 * index : 2 * index + 3]
        return self.ids[start:middle], self.ids[middle:end]

    def lengths(self, indices: NDArray[np.int64]) -> NDArray[np.int64]:
        """(2, pairs): of the sources, and of the targets."""
        bounds: NDArray[np.int64] = self.bounds[2 * indices + np.arange(3)[:, None]]
        return bounds[1:] - bounds[:-1]


def tokenize_course(course: Course) -> tuple[TokenizedCorpus, TokenizedCorpus]:
    """Its training and validation sets."""

    def tokenized(corpus: Corpus, role: str) -> TokenizedCorpus:
        limit = course.recipe.max_tokens
        tokens = tokenize(corpus, course.vocabularies, limit, course.scratch / role)
        if not len(tokens):
            raise DataError(f"every {role} pair is over teacher.max-tokens, {limit}")
        return tokens

    return tokenized(course.train, "training"), tokenized(course.validation, "validation")


def tokenize(
    corpus: Corpus, vocabularies: Vocabularies, max_tokens: int, folder: Path
) -> TokenizedCorpus:
    """Pairs with a side of more than `max_tokens` are left out."""
    folder.mkdir()
    end = left_out = 0
    with (folder / "ids").open("wb") as ids, (folder / "bounds").open("wb") as bounds:
        np.zeros(1, np.int64).tofile(bounds)
        for batch in batched(slots.mask_pairs(corpus)):
            sources, targets = zip(*batch, strict=True)
            sides = vocabularies.src.encode(sources), vocabularies.trg.encode(targets)
            pairs = [pair for pair in zip(*sides, strict=True) if max(map(len, pair)) <= max_tokens]
            left_out += len(batch) - len(pairs)
            segments = list(itertools.chain.from_iterable(pairs))
            np.fromiter(itertools.chain.from_iterable(segments), np.int32).tofile(ids)
            lengths = np.fromiter(map(len, segments), np.int64)
            (end + lengths.cumsum()).tofile(bounds)
            end += int(lengths.sum())
    # An empty file cannot be mapped.
    mapped = np.memmap(folder / "ids", np.int32, "r") if end else np.empty(0, np.int32)
    mapped_bounds = np.memmap(folder / "bounds", np.int64, "r")
    return TokenizedCorpus(np.asarray(mapped), np.asarray(mapped_bounds), left_out)
