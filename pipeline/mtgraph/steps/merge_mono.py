"""Joins one language's monolingual sets, without any sentence that is known already."""

import itertools
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mtgraph.config.settings.base import LanguagePair
from mtgraph.config.settings.merge_mono import Settings
from mtgraph.corpus.sampling import StreamSample
from mtgraph.corpus.segments import (
    TEXT,
    Corpus,
    batched,
    count_segments,
    read_segments,
    write_segments,
)
from mtgraph.corpus.text import read_lines
from mtgraph.errors import DataError
from mtgraph.filters import known_sentences
from mtgraph.filters.counts import LOSSES, FilterCounts
from mtgraph.steps.job import STATS, Job

_SEED = 0  # The text is the same for each seed of the experiment, like the held-out sets.


def run(settings: Settings, job: Job) -> None:
    folders = job.numbered("sets")
    sizes = [count_segments(folder / TEXT) for folder in folders]

    def sentences(activity: str) -> Iterator[str]:
        all_ = itertools.chain.from_iterable(read_segments(folder / TEXT) for folder in folders)
        return itertools.chain.from_iterable(job.tracked(activity, batched(all_), sum(sizes)))

    hashes = known_sentences.hashes_of(sentences("finding duplicates"), sum(sizes))
    is_kept, dropped = np.ones(len(hashes), np.bool_), {}

    def drop(reason: str, are_bad: NDArray[np.bool_]) -> None:
        dropped[reason] = int(np.count_nonzero(is_kept & are_bad))
        is_kept[are_bad] = False

    parallel = job.inputs / "parallel.zst"
    in_parallel = known_sentences.hashes_of(read_segments(parallel), count_segments(parallel))
    in_parallel.sort()
    taken = reserved(settings, job)
    is_taken, start = known_sentences.are_among(hashes, taken), 0
    for batch in batched(sentences("finding test sentences")):
        is_taken[start : start + len(batch)] |= known_sentences.hold_any(batch, taken)
        start += len(batch)
    drop("in-validation-or-test", is_taken)
    del is_taken
    drop("in-parallel-corpus", known_sentences.are_among(hashes, in_parallel))
    if any(settings.min_fluencies):
        drop(
            "low-fluency",
            np.concatenate([*map(_are_below, folders, sizes, settings.min_fluencies)]),
        )
    drop("duplicate", known_sentences.are_repeats(hashes, among=is_kept))

    sample = StreamSample(settings.max_sentences, _SEED, job.scratch)
    sample.offer(batched(itertools.compress(sentences("merging"), is_kept)))
    kept = write_segments(job.outputs / TEXT, sample)
    counts = FilterCounts(kept, dropped | {"over-max-sentences": sample.offered - kept})
    if not kept:
        losses = sum((Counter(job.read_json(f / LOSSES)) for f in folders), Counter(counts.dropped))
        cause = FilterCounts(0, dict(losses)).describe("sentences")
        raise DataError(f"no monolingual {settings.language} text is left: the filters {cause}")
    if (filtered := FilterCounts(sample.offered, dropped)).is_heavy_loss:
        is_fluency = max(dropped, key=dropped.__getitem__) == "low-fluency"
        advice = "; see experiment.monocleaner" if is_fluency else ""
        job.events.warning(f"merging {filtered.describe('sentences')}{advice}")
    job.write_json(STATS, counts.stats())


def reserved(languages: LanguagePair, job: Job) -> known_sentences.Hashes:
    """Hash the sentences that nothing may learn from."""
    corpora = [Corpus.at(folder, languages) for folder in job.numbered("reserved")]
    further = [line for path in job.inputs.glob("references/*/*") for line in read_lines(path)]
    return known_sentences.reserved_hashes(corpora, languages, further)


def _are_below(folder: Path, size: int, least: float) -> NDArray[np.bool_]:
    if not least:
        return np.zeros(size, np.bool_)
    scores = map(float, read_segments(folder / "scores.zst"))
    return np.fromiter((score < least for score in scores), np.bool_, size)
