"""Weights, augments and masks the training sets, and writes them as token ids."""

import itertools
import random
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from mtgraph.corpus.modifiers import modified
from mtgraph.corpus.segments import Corpus, Pair, batched
from mtgraph.inference import masking
from mtgraph.models.tokenizers.base import Tokenizers
from mtgraph.training.data.tokens import Part, TokenizedCorpus

_PAIRS_AT_ONCE = 5000


@dataclass(frozen=True)
class Mixture:
    corpus: Corpus
    sizes: list[int] | None = None  # of the training sets, which follow each other in the corpus
    weights: list[float] | None = None  # how often an epoch holds each of their pairs
    augment: Mapping[str, float] = field(default_factory=dict)  # share of pairs, by modifier
    seed: int = 0

    def parts(self) -> Iterator[tuple[float, Iterator[Pair]]]:
        """Yield each set's weight and masked pairs. Read one set to its end before the next."""
        pairs, generator = iter(self.corpus), random.Random(self.seed)
        for size, weight in zip(self.sizes or [sys.maxsize], self.weights or [1.0], strict=True):
            part = itertools.islice(pairs, size)
            yield weight, masking.mask_pairs(self._augmented(part, generator))

    def _augmented(self, pairs: Iterable[Pair], generator: random.Random) -> Iterator[Pair]:
        shares = sorted(self.augment.items())
        for pair in pairs:
            yield pair
            for name, share in shares:
                if generator.random() < share:
                    copies = modified([pair], name, generator.getrandbits(32))
                    yield from (copy for copy in copies if copy != pair and all(copy))


def tokenize(
    mixture: Mixture, tokenizers: Tokenizers, max_tokens: int, folder: Path
) -> TokenizedCorpus:
    """Write the ids into `folder`, leaving out pairs with a side of more than `max_tokens`."""
    folder.mkdir(parents=True)
    parts: list[Part] = []
    end = too_long = unknown = 0
    with (folder / "ids").open("wb") as ids, (folder / "bounds").open("wb") as bounds:
        np.zeros(1, np.int64).tofile(bounds)
        for weight, text in mixture.parts():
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
                too_long += len(batch) - len(pairs)
                target_tokens += int(lengths[1::2].sum())
                unknown += sum(target.count(tokenizers.trg.unknown) for _, target in pairs)
            parts.append(Part(sum(part.pairs for part in parts), count, target_tokens, weight))
    return TokenizedCorpus(folder, parts, too_long, unknown)
