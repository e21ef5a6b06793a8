"""Beam search by CTranslate2, on the CPU."""

import itertools

import ctranslate2

from mtgraph.models import ctranslate
from mtgraph.models.decoders.base import Options, Search
from mtgraph.models.folder import StoredModel

_BATCH_TOKENS = 1024


def create(model: StoredModel, options: Options) -> Search:
    ctranslate.convert(model, options.scratch)
    # Whole batches go to single threads, so the output does not depend on their number.
    engine = ctranslate2.Translator(
        str(options.scratch), inter_threads=options.threads, intra_threads=1
    )

    def search(sources: list[list[int]]) -> list[list[int]]:
        # Sources of like length go together, so that a short one cannot ramble on for long.
        def limit(index: int) -> int:
            return 3 * (1 << max(len(sources[index]), 8).bit_length())

        results: dict[int, ctranslate2.AsyncTranslationResult] = {}
        for most_tokens, group in itertools.groupby(sorted(range(len(sources)), key=limit), limit):
            indices = list(group)
            futures = engine.translate_batch(
                [model.vocabularies.src.pieces_of(sources[index]) for index in indices],
                beam_size=options.beam_size,
                max_batch_size=_BATCH_TOKENS,
                batch_type="tokens",
                max_decoding_length=most_tokens,
                disable_unk=True,
                asynchronous=True,
            )
            results.update(zip(indices, futures, strict=True))
        best = (results[index].result().hypotheses[0] for index in range(len(sources)))
        return [model.vocabularies.trg.ids_of(pieces) for pieces in best]

    return search
