"""Translates lines with any decoder: it masks placeholders and splits lines that are too long."""

import itertools
import re
from collections.abc import Callable, Iterator

from mtgraph.inference import masking
from mtgraph.models.tokenizers.base import Tokenizers

Search = Callable[[list[list[int]]], list[list[int]]]  # the best translation of each source

_LONGEST_SOURCE = 200  # tokens; a longer line is translated in parts
# From the best place to cut a long line to the worst: sentences, clauses, words, anywhere.
_CUTS = [
    re.compile(r"[.!?؟।]\s+|[。！？]"),
    re.compile(r"[,;:،]\s+|[，、；]"),
    re.compile(r"\s+"),
    re.compile(r"."),
]


class Translator:
    def __init__(self, tokenizers: Tokenizers, search: Search) -> None:
        self._tokenizers = tokenizers
        self._search = search

    def translate(self, lines: list[str]) -> list[str]:
        """Translate lines that are already normalised. A blank line stays blank."""
        masked = [[masking.mask(part) for part in masking.maskable_parts(line)] for line in lines]
        translations = iter(self._translate([text for line in masked for text, _ in line]))
        return [
            " ".join(masking.unmask(next(translations), *part) for part in line) for line in masked
        ]

    def _translate(self, texts: list[str]) -> list[str]:
        parts = self._cut(texts)
        sources = list(itertools.chain.from_iterable(parts))
        translations = map(self._tokenizers.trg.decode, self._search(sources) if sources else [])
        return [" ".join(itertools.islice(translations, len(own))).strip() for own in parts]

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
