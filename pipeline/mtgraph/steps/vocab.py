"""Learns one vocabulary for both languages, or one for each."""

import itertools

from mtgraph.config.settings.vocab import Settings
from mtgraph.corpus.sampling import reservoir
from mtgraph.corpus.segments import Corpus, count_segments, read_segments
from mtgraph.models.tokenizers import vocabulary, vocabulary_training
from mtgraph.steps.job import STATS, Job
from mtgraph.training.data.masked import masked_pairs


def run(settings: Settings, job: Job) -> None:
    corpus = Corpus.at(job.inputs, settings)
    half = -(-settings.sample_size // 2)
    # Only an engine that does not mask needs the vocabulary to normalise.
    sample = reservoir(corpus, half, settings.seed)
    pairs = list(masked_pairs(sample, raw=settings.normalizes))
    sides = [[pair[side] for pair in pairs] for side in (0, 1)]
    added = _monolingual_samples(settings, job, len(sample), room=half - len(sample))
    wanted = settings.size or vocabulary_training.size_for(corpus.count() + min(map(len, added)))
    texts = {vocabulary.FILE_NAME: list(itertools.chain(*pairs, *added))}
    if settings.split:
        names = vocabulary.SPLIT_FILE_NAMES
        texts = {name: own + more for name, own, more in zip(names, sides, added, strict=True)}

    sizes = {}
    for name, segments in texts.items():
        path = job.outputs / name
        path.write_bytes(
            vocabulary_training.train(segments, wanted, settings.seed, settings.normalizes)
        )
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
    job.write_json(STATS, {"sizes": sizes, "sample": sum(map(len, texts.values()))})


def _monolingual_samples(settings: Settings, job: Job, pairs: int, room: int) -> list[list[str]]:
    """Sample each language's further text. Neither gets over twice the lines of the other."""
    paths = [job.inputs / f"mono/{language}.zst" for language in (settings.src, settings.trg)]
    counts = [count_segments(path) if path.exists() else 0 for path in paths]
    size = min(room, pairs + 2 * min(counts))
    samples = [
        reservoir(read_segments(p), size, settings.seed) if p.exists() else [] for p in paths
    ]
    masked = (masked_pairs(zip(s, s, strict=True), raw=settings.normalizes) for s in samples)
    return [[text for text, _ in pairs] for pairs in masked]
