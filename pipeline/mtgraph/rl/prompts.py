"""Source sentences to translate, each bound to its reference."""

import itertools
import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from mtgraph.corpus.segments import Pair
from mtgraph.models.tokenizer import Tokenizer
from mtgraph.rl.rewards.base import Attempt

_STEPS_SORTED_TOGETHER = 8


@dataclass(frozen=True)
class Prompt:
    source: str
    reference: str
    ids: list[int]

    def attempt(self, translation: str) -> Attempt:
        return Attempt(self.source, self.reference, translation)


def prompts_of(pairs: Iterable[Pair], vocabulary: Tokenizer, max_tokens: int) -> list[Prompt]:
    """Those with longer sources are left out."""
    prompts = (Prompt(src, trg, vocabulary.encode([src])[0]) for src, trg in pairs)
    return [prompt for prompt in prompts if len(prompt.ids) <= max_tokens]


def endless_batches(prompts: list[Prompt], size: int, seed: int) -> Iterator[list[Prompt]]:
    """Of like length, in a random order, taking all the prompts before any comes again."""
    generator = random.Random(seed)
    stream = itertools.chain.from_iterable(
        generator.sample(prompts, len(prompts)) for _ in itertools.count()
    )
    while True:
        pool = sorted(itertools.islice(stream, size * _STEPS_SORTED_TOGETHER), key=by_length)
        batches = [pool[start : start + size] for start in range(0, len(pool), size)]
        yield from generator.sample(batches, len(batches))


def by_length(prompt: Prompt) -> int:
    return len(prompt.ids)
