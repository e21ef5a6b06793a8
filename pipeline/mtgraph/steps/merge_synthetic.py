"""Pairs monolingual text with its back-translations, and drops the pairs that went wrong."""

import random
from collections import Counter
from collections.abc import Iterator

from mtgraph.config.settings.merge_synthetic import Settings
from mtgraph.corpus import shards
from mtgraph.corpus.segments import TEXT, Corpus, Pair, batched, count_segments, read_segments
from mtgraph.errors import DataError
from mtgraph.filters import known_sentences
from mtgraph.filters.counts import FilterCounts
from mtgraph.metrics.measures.copied import copies
from mtgraph.metrics.measures.repeated import repeats
from mtgraph.steps.job import STATS, Job
from mtgraph.steps.merge_mono import reserved

_KEPT = "kept"
_REASONS = ("empty", "copied", "repetitive", "in-validation-or-test")
_SAMPLES = 8
_LONGEST_SAMPLE = 300


def run(settings: Settings, job: Job) -> None:
    outcomes, generator = Counter[str](), random.Random(0)
    samples: dict[str, list[Pair]] = {outcome: [] for outcome in (_KEPT, *_REASONS)}

    def kept() -> Iterator[Pair]:
        for (synthetic, real), outcome in _judged(settings, job):
            outcomes[outcome] += 1
            seen = outcomes[outcome]
            if (slot := seen - 1 if seen <= _SAMPLES else generator.randrange(seen)) < _SAMPLES:
                shown = synthetic[:_LONGEST_SAMPLE], real[:_LONGEST_SAMPLE]
                samples[outcome][slot : slot + 1] = [shown]
            if outcome == _KEPT:
                yield synthetic, real

    written = Corpus.at(job.outputs, settings).write(kept())
    counts = FilterCounts(written, {reason: outcomes[reason] for reason in _REASONS})
    advice = "the model that made them is too weak; give it more `epochs`, or more pairs"
    if not written:
        raise DataError(f"no synthetic pair is left: checking them {counts.describe()}; {advice}")
    if counts.is_heavy_loss:
        job.events.warning(f"checking the synthetic pairs {counts.describe()}; {advice}")
    job.write_json(STATS, counts.stats() | {"samples": {k: v for k, v in samples.items() if v}})


def _judged(settings: Settings, job: Job) -> Iterator[tuple[Pair, str]]:
    parts = [read_segments(folder / "hypotheses.zst") for folder in job.numbered("shards")]
    pairs = zip(shards.joined(parts), read_segments(job.inputs / TEXT), strict=True)
    taken = reserved(settings, job)
    for batch in job.tracked("checking", batched(pairs), count_segments(job.inputs / TEXT)):
        hashes = known_sentences.hashes_of((synthetic for synthetic, _ in batch), len(batch))
        for pair, is_taken in zip(batch, known_sentences.are_among(hashes, taken), strict=True):
            yield pair, fault_of(*pair) or ("in-validation-or-test" if is_taken else _KEPT)


def fault_of(synthetic: str, real: str) -> str | None:
    if not any(map(str.isalnum, synthetic)):
        return "empty"
    if copies(real, synthetic):
        return "copied"
    return "repetitive" if repeats(real, synthetic) else None
