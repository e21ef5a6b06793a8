import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mtgraph.config.settings.base import LanguagePair
from mtgraph.corpus.segments import Pair
from mtgraph.inference import first_masking, masking
from mtgraph.models.formats.description import MASKING, Masking
from mtgraph.models.tokenizers import slots, term_markers
from mtgraph.models.tokenizers.base import Tokenizer
from mtgraph.text.glossary import Glossary
from mtgraph.training.data.shuffle import shuffled
from mtgraph.training.rl.rewards.base import Hypothesis

_ROUNDS_SORTED_TOGETHER = 8


@dataclass(frozen=True)
class Prompt:
    source: str
    reference: str | None
    ids: list[int]
    placeholders: list[str]
    terms: Sequence[slots.Replacement] = ()  # that the model is given

    def hypothesis(self, translation: str) -> Hypothesis:
        """Unmask a translation for the rewards. A placeholder that it dropped stays dropped."""
        translation = term_markers.filled(translation, self.source, self.terms)
        return Hypothesis(self.source, self.reference, slots.filled(translation, self.placeholders))


def encode_prompts(
    pairs: Sequence[Pair],
    tokenizer: Tokenizer,
    max_tokens: int,
    version: Masking = MASKING,
    glossary: Glossary | None = None,
) -> list[Prompt]:
    """Mask and encode the pairs as prompts, leaving out those with more than `max_tokens`.

    With a glossary, which is for a model that follows terms, each prompt is given its own.
    """
    mask = first_masking.mask if version == 1 else masking.mask
    masked = [mask(src) for src, _ in pairs]
    texts = [text for text, _ in masked]
    terms = [_given_terms(*each, glossary) for each in masked]
    if glossary:
        languages = LanguagePair(glossary.src, glossary.trg)
        texts = list(map(term_markers.annotated, texts, terms, itertools.repeat(languages)))
    rows = zip(pairs, tokenizer.encode(texts), masked, terms, strict=True)
    return [
        Prompt(src, trg or None, ids, placeholders, own)
        for (src, trg), ids, (_, placeholders), own in rows
        if len(ids) <= max_tokens
    ]


def _given_terms(
    masked: str, placeholders: list[str], glossary: Glossary | None
) -> list[slots.Replacement]:
    if not glossary or len(placeholders) > len(term_markers.FREE_SLOTS):
        return []
    return [term[:3] for term in glossary.find(masked)]


def prompts_for_round(prompts: list[Prompt], size: int, seed: int, number: int) -> list[Prompt]:
    """Return prompts of similar length. The rounds use every prompt before repeating any."""
    pool, turn = divmod(number, _ROUNDS_SORTED_TOGETHER)
    positions = np.arange(size * _ROUNDS_SORTED_TOGETHER) + size * _ROUNDS_SORTED_TOGETHER * pool
    epochs, places = np.divmod(positions, len(prompts))
    drawn = [
        prompts[index]
        for epoch in np.unique(epochs).tolist()
        for index in shuffled(places[epochs == epoch], len(prompts), [seed, epoch])
    ]
    start = size * np.random.default_rng([seed, pool]).permutation(_ROUNDS_SORTED_TOGETHER)[turn]
    return sorted(drawn, key=by_length)[start : start + size]


def by_length(prompt: Prompt) -> int:
    return len(prompt.ids)
