"""Learns one vocabulary for both languages, or one for each."""

import itertools

from mtgraph.config.settings.vocab import Settings
from mtgraph.corpus.sampling import reservoir
from mtgraph.corpus.segments import Corpus
from mtgraph.inference import masking
from mtgraph.models.tokenizers import vocabulary, vocabulary_training
from mtgraph.steps.job import STATS, Job


def run(settings: Settings, job: Job) -> None:
    corpus = Corpus.at(job.inputs, settings)
    wanted = settings.size or vocabulary_training.size_for(corpus.count())
    pairs = list(
        masking.mask_pairs(reservoir(corpus, -(-settings.sample_size // 2), settings.seed))
    )
    texts = {vocabulary.FILE_NAME: list(itertools.chain.from_iterable(pairs))}
    if settings.split:
        sides = map(list, zip(*pairs, strict=True))
        texts = dict(zip(vocabulary.SPLIT_FILE_NAMES, sides, strict=True))

    sizes = {}
    for name, segments in texts.items():
        path = job.outputs / name
        path.write_bytes(vocabulary_training.train(segments, wanted, settings.seed))
        sizes[name] = size = len(vocabulary.Vocabulary(path))
        if size < wanted:
            job.events.note(
                f"vocabulary reduced from {wanted} to {size} pieces: the corpus is small"
            )
        elif size > wanted:
            job.events.warning(
                f"vocabulary raised from {wanted} to {size} pieces, which holds only the alphabet "
                "and the 256 bytes; raise experiment.spm-vocab-size"
            )
    job.write_json(STATS, {"sizes": sizes, "sample": 2 * len(pairs)})
