"""Reads text in one language from its provider, and writes a sample of its sentences."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

from mtgraph.config.settings.dataset_mono import Settings
from mtgraph.corpus.importers.base import Importer, Request
from mtgraph.corpus.importers.monolingual.base import TextImporter
from mtgraph.corpus.sampling import StreamSample
from mtgraph.corpus.segments import TEXT, batched, write_segments
from mtgraph.corpus.text import one_line
from mtgraph.steps.dataset import conclude, request_of
from mtgraph.steps.job import Job
from mtgraph.text.documents import sentences_of

_SEED = 0  # A set is not downloaded again for another seed of the experiment.


def run(settings: Settings, job: Job) -> None:
    language = settings.language
    request = replace(request_of(settings, job), text_language=language)
    sentences = (
        one_line(sentence)
        for document in _documents(request, settings, job)
        for sentence in sentences_of(document, language)
    )
    sample = StreamSample(settings.max_sentences, _SEED, job.scratch)
    sample.offer(job.tracked("reading", batched(itertools.islice(sentences, settings.limit))))
    count = write_segments(job.outputs / TEXT, sample)
    if sample.offered > count:
        request.stats.skipped["over-max-sentences"] = sample.offered - count
    conclude(request, count, "sentences", job)


def _documents(request: Request, settings: Settings, job: Job) -> Iterator[str]:
    if "text-importer" in job.modules:
        of_text: TextImporter = job.use("text-importer")
        return of_text.read(request, settings)
    of_pairs: Importer = job.use("importer")
    side = 0 if settings.language == settings.src else 1
    return (pair[side] for pair in of_pairs.read(request))
