"""Weights, augments and masks the training sets, and writes them as token ids."""

import itertools
import random
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from msgspec import structs

from mtgraph.config.settings.tokenize import CorrectionMix, Mixing
from mtgraph.corpus.modifiers import training_copies
from mtgraph.corpus.segments import Corpus, Pair, batched
from mtgraph.models.tokenizers.base import Tokenizers
from mtgraph.training.data.masked import masked_pairs
from mtgraph.training.data.tokens import Part, TokenizedCorpus

_PAIRS_AT_ONCE = 5000
_LEAST_CORRECTIONS = 100  # Fewer get the replay of this many, so that there are enough updates.


@dataclass(frozen=True)
class Mixture:
    corpus: Corpus
    sizes: list[int] | None = None  # of the training sets, which follow each other in the corpus
    weights: list[float] | None = None  # how often an epoch holds each of their pairs
    augment: Mapping[str, float] = field(default_factory=dict)  # share of pairs, by modifier
    seed: int = 0
    synthetic: Corpus | None = None
    mixing: Mixing | None = None  # of that with the real pairs
    raw: bool = False  # whether a pair that masking changes is also kept as it is
    # What writes terms into some of a set's masked pairs, given a seed.
    annotate: Callable[[Iterator[Pair], int], Iterator[Pair]] | None = None
    ends_in_corrections: bool = False  # which are learned as they are, and so get no terms

    def parts(self) -> Iterator[tuple[float, bool, Iterator[Pair]]]:
        """Yield each set's weight, whether it is tagged, and its masked pairs.

        Read one set to its end before the next.
        """
        pairs, generator = iter(self.corpus), random.Random(self.seed)
        sets = list(zip(self.sizes or [sys.maxsize], self.weights or [1.0], strict=True))
        for number, (size, weight) in enumerate(sets, 1):
            part = itertools.islice(pairs, size)
            masked = masked_pairs(self._augmented(part, generator), self.raw)
            if self.annotate and not (self.ends_in_corrections and number == len(sets)):
                masked = self.annotate(masked, self.seed + number)
            yield weight, False, masked
        if self.synthetic and self.mixing:
            masked = masked_pairs(self._augmented(self.synthetic, generator), self.raw)
            yield 1.0, self.mixing.tag, masked

    def _augmented(self, pairs: Iterable[Pair], generator: random.Random) -> Iterator[Pair]:
        shares = sorted(self.augment.items())
        for pair in pairs:
            yield pair
            for name, share in shares:
                if generator.random() < share:
                    yield from training_copies(pair, name, generator.getrandbits(32))


def with_corrections(sizes: list[int], weights: list[float], mix: CorrectionMix) -> list[float]:
    """Return the weights of the training sets and of the corrections, whose size is the last."""
    *others, corrections = sizes
    weighted = sum(size * weight for size, weight in zip(others, weights, strict=True))
    if mix.replay is None or not weighted:
        return [*weights, mix.repeats]
    replayed = mix.replay * mix.repeats * max(corrections, _LEAST_CORRECTIONS)
    return [*(weight * replayed / weighted for weight in weights), mix.repeats]


def tokenize(
    mixture: Mixture, tokenizers: Tokenizers, max_tokens: int, folder: Path
) -> TokenizedCorpus:
    """Write the ids into `folder`, leaving out pairs with a side of more than `max_tokens`.

    The tag of a synthetic source is the unknown token, before its end. Every vocabulary has one,
    and mtgraph's own never use it for text.
    """
    folder.mkdir(parents=True)
    parts: list[Part] = []
    end = too_long = unknown = 0
    with (folder / "ids").open("wb") as ids, (folder / "bounds").open("wb") as bounds:
        np.zeros(1, np.int64).tofile(bounds)
        for weight, is_tagged, text in mixture.parts():
            count = target_tokens = 0
            for batch in batched(text, _PAIRS_AT_ONCE):
                sources, targets = zip(*batch, strict=True)
                sides = tokenizers.src.encode(sources), tokenizers.trg.encode(targets)
                for source in sides[0] if is_tagged else ():
                    source.insert(-1, tokenizers.src.unknown)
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
    if mixture.mixing:
        parts = _with_real_share(parts, mixture.mixing.min_real_share)
        parts[-1] = structs.replace(parts[-1], is_staged=not mixture.mixing.tag)
    return TokenizedCorpus(folder, parts, too_long, unknown)


def _with_real_share(parts: list[Part], least: float) -> list[Part]:
    """Repeat the real parts until they are that share of an epoch. The last part is synthetic."""
    *real, synthetic = parts
    wanted = synthetic.draws * least / (1 - least)
    factor = max(1.0, wanted / max(1, sum(part.draws for part in real)))
    return [*(structs.replace(part, weight=part.weight * factor) for part in real), synthetic]
