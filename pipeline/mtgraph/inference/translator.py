"""Translates lines with any decoder: sentence by sentence, and masked as the model expects."""

import itertools
import re
from collections.abc import Callable, Iterator

from mtgraph.inference import batching, carrying, first_translation
from mtgraph.models.formats.description import Description
from mtgraph.models.tokenizers.base import Tokenizers
from mtgraph.text import sentences

Search = Callable[[list[list[int]]], list[list[int]]]  # the best translation of each source

_LONGEST_SOURCE = 200  # tokens; a longer sentence is translated in parts
# From the best place to cut a long text to the worst: sentences, clauses, words, anywhere.
_CUTS = [
    re.compile(r"[.!?؟।]\s+|[。！？]"),
    re.compile(r"[,;:،]\s+|[，、；]"),
    re.compile(r"\s+"),
    re.compile(r"."),
]


class Translator:
    def __init__(self, tokenizers: Tokenizers, search: Search, model: Description) -> None:
        self._tokenizers = tokenizers
        self._search = search
        self._model = model

    def translate(self, lines: list[str]) -> list[str]:
        """Translate each line, keeping the space around it. A blank line becomes empty."""
        module = first_translation if self._model.masking == 1 else carrying
        texts = (line.removeprefix("\N{BYTE ORDER MARK}").removesuffix("\r") for line in lines)
        translations = batching.together(module.translate(text, self._model) for text in texts)
        return batching.run(translations, self._answer)

    def _answer(self, questions: list[str]) -> list[str]:
        """Translate masked sentences, and each only once."""
        distinct = list(dict.fromkeys(questions))
        answers = dict(zip(distinct, self._translate(distinct), strict=True))
        return [answers[question] for question in questions]

    def _translate(self, texts: list[str]) -> list[str]:
        parts = self._cut(texts)
        sources = list(itertools.chain.from_iterable(parts))
        translations = map(self._tokenizers.trg.decode, self._search(sources) if sources else [])
        return [
            sentences.join_parts(itertools.islice(translations, len(own)), self._model.trg)
            for own in parts
        ]

    def _cut(self, texts: list[str]) -> list[list[list[int]]]:
        """Return the token ids of each text, split into parts that are short enough."""
        texts = [text.strip() for text in texts]
        encoded = zip(texts, self._tokenizers.src.encode(texts), strict=True)
        return [list(self._parts(text, ids)) if text else [] for text, ids in encoded]

    def _parts(self, text: str, ids: list[int]) -> Iterator[list[int]]:
        if len(ids) <= _LONGEST_SOURCE or len(text) == 1:
            yield ids
            return
        places = (
            [match.end() for match in pattern.finditer(text) if match.end() < len(text)]
            for pattern in _CUTS
        )
        cut = min(next(filter(None, places)), key=lambda place: abs(place - len(text) / 2))
        yield from itertools.chain.from_iterable(self._cut([text[:cut], text[cut:]]))
