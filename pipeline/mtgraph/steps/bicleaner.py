"""Keeps the pairs whose scores reach the thresholds."""

import heapq
import itertools
import shutil
from collections import Counter
from collections.abc import Iterator

from mtgraph.config.settings.bicleaner import Settings
from mtgraph.corpus.segments import Corpus, Pair, batched, read_segments, segment_writer
from mtgraph.filters import histogram, reasons
from mtgraph.filters.counts import LOSSES, FilterCounts
from mtgraph.steps.job import STATS, Job

_SCORES = "scores.zst"
_UNSCORED = "1"  # among duplicates, a pair that the user did not have scored comes first
_SAMPLES_PER_SIDE = 5
_LONGEST_SAMPLE = 300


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

    def explanations() -> Iterator[str]:
        """Yields each pair's fault and the score behind it, or else its ordinary score."""
        for fault, *row in zip(faults(), *map(scores, tests), strict=True):
            score = dict(zip(tests, row, strict=True)).get(fault or "low-score")
            yield f"{fault or ''}\t{'' if score is None else f'{score:.4f}'}"

    with segment_writer(job.outputs / reasons.FILE_NAME) as write:
        for batch in batched(explanations() if tests else itertools.repeat("", kept)):
            write(batch)

    counts = FilterCounts(kept, dict.fromkeys(tests, 0) | Counter(filter(None, faults())))
    if counts.is_heavy_loss:
        job.events.warning(
            f"scoring {counts.describe()}; stats.json has the share kept at each threshold"
        )
    summaries = {
        reason: histogram.summarize(scores(reason))
        | {"threshold": least, "near-threshold": _near_threshold(scores(reason), clean, least)}
        for reason, (_, least) in tests.items()
    }
    fluency = {"fluency": summaries["low-fluency"]} if settings.min_fluency else {}
    job.write_json(STATS, counts.stats() | summaries.get("low-score", {"threshold": 0.0}) | fluency)
    job.write_json(LOSSES, counts.losses())


def _near_threshold(
    scores: Iterator[float], corpus: Corpus, threshold: float
) -> dict[str, list[tuple[float, str, str]]]:
    """Return the pairs that only just reach the threshold, and those that only just miss it."""
    nearest: dict[str, list[tuple[float, Pair]]] = {"above": [], "below": []}
    for batch in batched(zip(scores, corpus, strict=True)):
        above = {row for row in batch if row[0] >= threshold}
        below = {row for row in batch if row[0] < threshold}
        nearest["above"] = heapq.nsmallest(_SAMPLES_PER_SIDE, above.union(nearest["above"]))
        nearest["below"] = heapq.nlargest(_SAMPLES_PER_SIDE, below.union(nearest["below"]))
    return {
        side: [
            (score, src[:_LONGEST_SAMPLE], trg[:_LONGEST_SAMPLE])
            for score, (src, trg) in sorted(rows, reverse=True)
        ]
        for side, rows in nearest.items()
    }
