"""Stores the training pairs with a model, sentence by sentence and masked, as its memory."""

import dataclasses
from collections import deque
from collections.abc import Iterator

from mtgraph.config.settings.add_memory import Settings
from mtgraph.corpus.segments import Corpus, Pair
from mtgraph.errors import DataError
from mtgraph.inference import masking
from mtgraph.models.formats import description
from mtgraph.models.formats.native_folder import StoredModel
from mtgraph.steps.job import STATS, Job
from mtgraph.text import sentences


def run(settings: Settings, job: Job) -> None:
    model, corpus = StoredModel.load(job.inputs / "model"), Corpus.at(job.inputs, settings)
    if model.masking != description.MASKING:
        raise DataError("a model of an earlier masking takes no memory; set teacher.epochs above 0")
    # Corrections end the corpus. So they are always kept, and replace earlier translations.
    pairs, total = deque(corpus, settings.max_pairs), corpus.count()
    if len(pairs) < total:
        job.events.warning(
            f"the memory holds only the last {len(pairs):,} of {total:,} pairs; "
            "see memory.max-pairs"
        )
    memory = dict(masking.mask_pairs(s for pair in pairs for s in _sentence_pairs(pair, settings)))
    dataclasses.replace(model, memory=memory).save(job.outputs / "model")
    job.write_json(STATS, {"pairs": len(pairs), "sentences": len(memory)})


def _sentence_pairs(pair: Pair, settings: Settings) -> Iterator[Pair]:
    """Split a pair whose sides have equally many sentences, since each is translated alone."""
    sources, targets = (
        [sentence.strip() for sentence in sentences.cut(text, sentences.starts(text, language))]
        for text, language in zip(pair, (settings.src, settings.trg), strict=True)
    )
    yield from zip(sources, targets, strict=True) if len(sources) == len(targets) else [pair]
