"""Translates lines with any decoder: sentence by sentence, and masked as the model expects."""

import itertools
import re
from collections.abc import Callable, Iterator

from mtgraph.inference import batching, masking
from mtgraph.inference.batching import Translation
from mtgraph.models.formats.description import Description
from mtgraph.models.tokenizers.base import Tokenizers
from mtgraph.text import sentences
from mtgraph.text.normalize import normalize_lines

Search = Callable[[list[list[int]]], list[list[int]]]  # the best translation of each source

_LONGEST_SOURCE = 200  # tokens; a longer sentence is translated in parts
# From the best place to cut a long text to the worst: sentences, clauses, words, anywhere.
_CUTS = [
    re.compile(r"[.!?؟।]\s+|[。！？]"),
    re.compile(r"[,;:،]\s+|[，、；]"),
    re.compile(r"\s+"),
    re.compile(r"."),
]
# Indentation and trailing space stay. A byte order mark and Windows' line end do not.
_SPACES = " \t\xa0\u3000"


class Translator:
    def __init__(self, tokenizers: Tokenizers, search: Search, model: Description) -> None:
        self._tokenizers = tokenizers
        self._search = search
        self._model = model

    def translate(self, lines: list[str]) -> list[str]:
        """Translate each line, keeping the space around it. A blank line becomes empty."""
        translations = batching.together(map(self._line, normalize_lines(lines)))
        return list(map(_with_margins, lines, batching.run(translations, self._translate)))

    def _line(self, line: str) -> Translation[str]:
        return masking.translate(line, self._model)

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


def _with_margins(line: str, translation: str) -> str:
    line = line.removeprefix("\ufeff").removesuffix("\r")
    start, end = len(line) - len(line.lstrip(_SPACES)), len(line.rstrip(_SPACES))
    return translation and line[:start] + translation + line[end:]
