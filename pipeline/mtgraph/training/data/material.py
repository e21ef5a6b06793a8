"""The text that a teacher learns from: weighted parts, with augmented copies of some pairs."""

import itertools
import random
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from mtgraph.corpus.modifiers import modified
from mtgraph.corpus.segments import Corpus, Pair
from mtgraph.inference import masking


@dataclass(frozen=True)
class Material:
    corpus: Corpus
    sizes: list[int] | None = None  # of the training sets, which follow each other in the corpus
    weights: list[float] | None = None  # how often an epoch holds each of their pairs
    augment: Mapping[str, float] = field(default_factory=dict)  # share of pairs, by modifier
    seed: int = 0

    def parts(self) -> Iterator[tuple[float, Iterator[Pair]]]:
        """Each part's weight and its masked pairs. Read one to its end before the next."""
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
