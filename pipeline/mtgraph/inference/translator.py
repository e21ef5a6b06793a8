"""Translates lines with any decoder: sentence by sentence, and masked as the model expects."""

import functools
import itertools
import re
from collections.abc import Callable, Iterator
from typing import TypeVar

from mtgraph.inference import batching, carrying, first_translation
from mtgraph.models.formats.description import Description
from mtgraph.models.tokenizers.base import Tokenizers
from mtgraph.text import sentences
from mtgraph.text.glossary import Glossary

T = TypeVar("T")
Ids = list[int]
Search = Callable[[list[Ids]], list[list[Ids]]]  # the hypotheses of each source, the best first

LONGEST_SOURCE = 200  # tokens; a longer sentence is translated in parts
# From the best place to cut a long text to the worst: sentences, clauses, words, anywhere.
_CUTS = [
    re.compile(r"[.!?؟।]\s+|[。！？]"),
    re.compile(r"[,;:،]\s+|[，、；]"),
    re.compile(r"\s+"),
    re.compile(r"."),
]


def _at_rank(hypotheses: list[T], rank: int) -> T:
    return hypotheses[rank if rank < len(hypotheses) else 0]


class Translator:
    def __init__(
        self,
        tokenizers: Tokenizers,
        search: Search,
        model: Description,
        glossary: Glossary | None = None,
    ) -> None:
        self._tokenizers = tokenizers
        self._search = search
        self._model = model
        self._terms = carrying.Terminology(glossary, model.follows_terms) if glossary else None
        # Given masked sentences, this translates those that the model's memory has a match for.
        self.recall: Callable[[list[str]], dict[str, str]] | None = None

    def translate(self, lines: list[str]) -> list[str]:
        """Translate each line, keeping the space around it. A blank line becomes empty."""
        return self._ranked(lines, 0, {})

    def candidates(self, lines: list[str]) -> list[list[str]]:
        """Return each line's distinct translations, the best first.

        The second of a line joins the second hypotheses of its sentences, and so on.
        """
        known: dict[str, list[str]] = {}
        by_rank = [self._ranked(lines, 0, known)]
        ranks = max(map(len, known.values()), default=1)
        by_rank += [self._ranked(lines, rank, known) for rank in range(1, ranks)]
        return [list(dict.fromkeys(own)) for own in zip(*by_rank, strict=True)]

    def _ranked(self, lines: list[str], rank: int, known: dict[str, list[str]]) -> list[str]:
        texts = (line.removeprefix("\N{BYTE ORDER MARK}").removesuffix("\r") for line in lines)
        translations = batching.together(map(self._translation, texts))
        return batching.run(translations, functools.partial(self._answer, rank, known))

    def _translation(self, text: str) -> batching.Translation[str]:
        terms = self._terms
        if self._model.masking == 1 and not (terms and terms.glossary.find_in_message(text)):
            return first_translation.translate(text, self._model)
        return carrying.translate(text, self._model, terms)

    def _answer(self, rank: int, known: dict[str, list[str]], questions: list[str]) -> list[str]:
        """Translate masked sentences, and each only once."""
        new = [question for question in dict.fromkeys(questions) if question not in known]
        if self.recall:
            known.update((text, [found]) for text, found in self.recall(new).items())
            new = [question for question in new if question not in known]
        known.update(zip(new, self.hypotheses(new), strict=True))
        return [_at_rank(known[question], rank) for question in questions]

    def hypotheses(self, texts: list[str]) -> list[list[str]]:
        """Return what the model itself makes of masked sentences, unchecked and the best first."""
        parts = self._cut(texts)
        sources = list(itertools.chain.from_iterable(parts))
        found = iter(self._search(sources) if sources else [])
        return [self._joined(list(itertools.islice(found, len(own)))) for own in parts]

    def _joined(self, parts: list[list[Ids]]) -> list[str]:
        """Return a text's translations, from the hypotheses of each of its parts."""
        decode, language = self._tokenizers.trg.decode, self._model.trg
        return [
            sentences.join_parts((decode(_at_rank(part, rank)) for part in parts), language)
            for rank in range(max(map(len, parts), default=1))
        ]

    def _cut(self, texts: list[str]) -> list[list[list[int]]]:
        """Return the token ids of each text, split into parts that are short enough."""
        texts = [text.strip() for text in texts]
        encoded = zip(texts, self._tokenizers.src.encode(texts), strict=True)
        return [list(self._parts(text, ids)) if text else [] for text, ids in encoded]

    def _parts(self, text: str, ids: list[int]) -> Iterator[list[int]]:
        if len(ids) <= LONGEST_SOURCE or len(text) == 1:
            yield ids
            return
        places = (
            [match.end() for match in pattern.finditer(text) if match.end() < len(text)]
            for pattern in _CUTS
        )
        cut = min(next(filter(None, places)), key=lambda place: abs(place - len(text) / 2))
        yield from itertools.chain.from_iterable(self._cut([text[:cut], text[cut:]]))
