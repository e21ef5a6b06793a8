"""One translation for each line, whatever it holds and whichever decoder searches."""

import itertools
import re
from collections.abc import Iterator

from mtgraph.models import slots
from mtgraph.models.decoders.base import Search
from mtgraph.models.vocabulary import Vocabularies

_LONGEST_SOURCE = 200  # tokens; a longer line is translated in parts
# From the best place to cut a long line to the worst: sentences, clauses, words, anywhere.
_CUTS = [
    re.compile(r"[.!?؟।]\s+|[。！？]"),
    re.compile(r"[,;:،]\s+|[，、；]"),
    re.compile(r"\s+"),
    re.compile(r"."),
]


class Translator:
    def __init__(self, vocabularies: Vocabularies, search: Search) -> None:
        self._vocabularies = vocabularies
        self._search = search

    def translate(self, lines: list[str]) -> list[str]:
        """The lines are to be normalised. A blank one stays blank."""
        masked = [[slots.mask(part) for part in slots.maskable_parts(line)] for line in lines]
        translations = iter(self._translate([text for line in masked for text, _ in line]))
        return [
            " ".join(slots.unmask(next(translations), *part) for part in line) for line in masked
        ]

    def _translate(self, texts: list[str]) -> list[str]:
        parts = [list(self._parts(text)) for text in texts]
        sources = list(itertools.chain.from_iterable(parts))
        translations = map(self._vocabularies.trg.decode, self._search(sources) if sources else [])
        return [" ".join(itertools.islice(translations, len(own))).strip() for own in parts]

    def _parts(self, text: str) -> Iterator[list[int]]:
        if not (text := text.strip()):
            return
        [ids] = self._vocabularies.src.encode([text])
        if len(ids) <= _LONGEST_SOURCE:
            yield ids
            return
        places = (
            [match.end() for match in pattern.finditer(text) if match.end() < len(text)]
            for pattern in _CUTS
        )
        cut = min(next(filter(None, places)), key=lambda place: abs(place - len(text) / 2))
        yield from self._parts(text[:cut])
        yield from self._parts(text[cut:])
