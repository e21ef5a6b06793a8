"""Beam search, by CTranslate2 on the CPU: one translation for each line, whatever it holds."""

import itertools
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import ctranslate2

from mtgraph.models import ctranslate
from mtgraph.models.folder import StoredModel

_LONGEST_SOURCE = 200  # tokens; a longer line is translated in parts
_BATCH_TOKENS = 1024
# From the best place to cut a long line to the worst: sentences, clauses, words, anywhere.
_CUTS = [
    re.compile(r"[.!?؟।]\s+|[。！？]"),
    re.compile(r"[,;:،]\s+|[，、；]"),
    re.compile(r"\s+"),
    re.compile(r"."),
]


class Translator:
    def __init__(self, model: StoredModel, beam_size: int, threads: int) -> None:
        self._vocabulary = model.vocabulary
        self._pieces = model.vocabulary.pieces()
        self._ids = {piece: id_ for id_, piece in enumerate(self._pieces)}
        self._beam_size = beam_size
        with tempfile.TemporaryDirectory() as folder:
            ctranslate.convert(model, Path(folder))
            # Whole batches go to single threads, so the output does not depend on their number.
            self._engine = ctranslate2.Translator(folder, inter_threads=threads, intra_threads=1)

    def translate(self, lines: list[str]) -> list[str]:
        """The lines are to be normalised. A blank one stays blank."""
        parts = [list(self._parts(line)) for line in lines]
        sources = list(itertools.chain.from_iterable(parts))
        translations = iter(self._search(sources))
        return [" ".join(itertools.islice(translations, len(own))).strip() for own in parts]

    def _parts(self, text: str) -> Iterator[list[int]]:
        if not (text := text.strip()):
            return
        [ids] = self._vocabulary.encode([text])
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

    def _search(self, sources: list[list[int]]) -> list[str]:
        # Sources of like length go together, so that a short one cannot ramble on for long.
        def limit(index: int) -> int:
            return 3 * (1 << max(len(sources[index]), 8).bit_length())

        results: dict[int, ctranslate2.AsyncTranslationResult] = {}
        for most_tokens, group in itertools.groupby(sorted(range(len(sources)), key=limit), limit):
            indices = list(group)
            futures = self._engine.translate_batch(
                [[self._pieces[id_] for id_ in sources[index]] for index in indices],
                beam_size=self._beam_size,
                max_batch_size=_BATCH_TOKENS,
                batch_type="tokens",
                max_decoding_length=most_tokens,
                disable_unk=True,
                asynchronous=True,
            )
            results.update(zip(indices, futures, strict=True))
        best = (results[index].result().hypotheses[0] for index in range(len(sources)))
        return [self._vocabulary.decode([self._ids[piece] for piece in pieces]) for pieces in best]
