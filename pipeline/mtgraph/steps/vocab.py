"""Learns one vocabulary for both languages."""

import itertools

from mtgraph.config.settings.vocab import Settings
from mtgraph.corpus.sampling import reservoir
from mtgraph.corpus.segments import Corpus
from mtgraph.models import vocabulary, vocabulary_training
from mtgraph.steps.job import STATS, Job


def run(settings: Settings, job: Job) -> None:
    corpus = Corpus.at(job.inputs, settings)
    wanted = settings.size or vocabulary_training.size_for(corpus.count())
    sample = reservoir(itertools.chain.from_iterable(corpus), settings.sample_size, settings.seed)
    path = job.outputs / vocabulary.FILE_NAME
    path.write_bytes(vocabulary_training.train(sample, wanted, settings.seed))

    size = len(vocabulary.Vocabulary(path))
    if size < wanted:
        job.events.note(f"vocabulary reduced from {wanted} to {size} pieces: the corpus is small")
    elif size > wanted:
        job.events.warning(
            f"vocabulary raised from {wanted} to {size} pieces, which holds only the alphabet "
            "and the 256 bytes; raise experiment.spm-vocab-size"
        )
    job.write_json(STATS, {"size": size, "sample": len(sample)})
