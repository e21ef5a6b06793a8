"""Keeps the pairs whose scores reach the thresholds."""

import itertools
import shutil
from collections import Counter
from collections.abc import Iterator

from mtgraph.config.settings.bicleaner import Settings
from mtgraph.corpus.segments import Corpus, batched, read_segments, segment_writer
from mtgraph.filters import histogram
from mtgraph.filters.counts import LOSSES, FilterCounts
from mtgraph.steps.job import STATS, Job

_SCORES = "scores.zst"
_UNSCORED = "1"  # among duplicates, a pair that the user did not have scored comes first


def run(settings: Settings, job: Job) -> None:
    clean, filtered = Corpus.at(job.inputs, settings), Corpus.at(job.outputs, settings)
    wanted = {
        "low-score": (_SCORES, settings.threshold),
        "low-fluency": ("fluency.zst", settings.min_fluency),
    }
    tests = {
        reason: (job.inputs / name, least) for reason, (name, least) in wanted.items() if least
    }

    def scores(reason: str) -> Iterator[float]:
        return map(float, read_segments(tests[reason][0]))

    def faults() -> Iterator[str | None]:
        """Yields, for each pair, the first test that it fails, or None."""
        for row in zip(*map(scores, tests), strict=True):
            failed = (r for r, score in zip(tests, row, strict=True) if score < tests[r][1])
            yield next(failed, None)

    if tests:
        kept = filtered.write(itertools.compress(clean, (not fault for fault in faults())))
    else:
        shutil.copyfile(clean.src, filtered.src)
        shutil.copyfile(clean.trg, filtered.trg)
        kept = clean.count()

    kept_scores: Iterator[str] = itertools.repeat(_UNSCORED, kept)
    if settings.threshold:
        all_scores = read_segments(job.inputs / _SCORES)
        kept_scores = itertools.compress(all_scores, (not fault for fault in faults()))
    with segment_writer(job.outputs / _SCORES) as write:
        for batch in batched(kept_scores):
            write(batch)

    counts = FilterCounts(kept, dict.fromkeys(tests, 0) | Counter(filter(None, faults())))
    if counts.is_heavy_loss:
        job.events.warning(
            f"scoring {counts.describe()}; stats.json has the share kept at each threshold"
        )
    summaries = {
        r: histogram.summarize(scores(r)) | {"threshold": least} for r, (_, least) in tests.items()
    }
    fluency = {"fluency": summaries["low-fluency"]} if settings.min_fluency else {}
    job.write_json(STATS, counts.stats() | summaries.get("low-score", {"threshold": 0.0}) | fluency)
    job.write_json(LOSSES, counts.losses())
