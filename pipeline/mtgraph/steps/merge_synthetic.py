"""Pairs monolingual text with its back-translations, and drops the pairs that went wrong."""

from collections.abc import Iterator

from mtgraph.config.settings.merge_synthetic import Settings
from mtgraph.corpus import shards
from mtgraph.corpus.segments import TEXT, Corpus, Pair, batched, count_segments, read_segments
from mtgraph.errors import DataError
from mtgraph.filters import known_sentences
from mtgraph.filters.outcomes import KEPT, Outcomes
from mtgraph.metrics.faults import FAULTS, fault_of
from mtgraph.steps.job import STATS, Job
from mtgraph.steps.merge_mono import reserved


def run(settings: Settings, job: Job) -> None:
    outcomes = Outcomes([*FAULTS, "in-validation-or-test"])
    written = Corpus.at(job.outputs, settings).write(outcomes.kept(_judged(settings, job)))
    counts = outcomes.counts
    advice = "the model that made them is too weak; raise backward.epochs, or give it more pairs"
    if not written:
        raise DataError(f"no synthetic pair is left: checking them {counts.describe()}; {advice}")
    if counts.is_heavy_loss:
        job.events.warning(f"checking the synthetic pairs {counts.describe()}; {advice}")
    job.write_json(STATS, outcomes.stats())


def _judged(settings: Settings, job: Job) -> Iterator[tuple[Pair, str]]:
    parts = [read_segments(folder / "hypotheses.zst") for folder in job.numbered("shards")]
    pairs = zip(shards.joined(parts), read_segments(job.inputs / TEXT), strict=True)
    taken = reserved(settings, job)
    for batch in job.tracked("checking", batched(pairs), count_segments(job.inputs / TEXT)):
        hashes = known_sentences.hashes_of((synthetic for synthetic, _ in batch), len(batch))
        for pair, is_taken in zip(batch, known_sentences.are_among(hashes, taken), strict=True):
            yield pair, fault_of(*pair) or ("in-validation-or-test" if is_taken else KEPT)
