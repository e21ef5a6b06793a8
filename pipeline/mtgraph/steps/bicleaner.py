"""Keeps the pairs whose scores reach the thresholds."""

import shutil
from collections.abc import Iterator

from mtgraph.config.settings.bicleaner import Settings
from mtgraph.corpus.segments import Corpus, Pair, read_segments
from mtgraph.filters import histogram
from mtgraph.filters.funnel import Funnel
from mtgraph.steps.job import STATS, Job


def run(settings: Settings, job: Job) -> None:
    clean, filtered = Corpus.at(job.inputs, settings), Corpus.at(job.outputs, settings)
    tests = {
        reason: (job.inputs / name, least)
        for reason, name, least in [
            ("low-score", "scores.zst", settings.threshold),
            ("low-fluency", "fluency.zst", settings.min_fluency),
        ]
        if least
    }
    dropped = dict.fromkeys(tests, 0)

    def passing() -> Iterator[Pair]:
        columns = (map(float, read_segments(path)) for path, _ in tests.values())
        for pair, scores in zip(clean, zip(*columns, strict=True), strict=True):
            for (reason, (_, least)), score in zip(tests.items(), scores, strict=True):
                if score < least:
                    dropped[reason] += 1
                    break
            else:
                yield pair

    if tests:
        funnel = Funnel(filtered.write(passing()), dropped)
    else:
        shutil.copyfile(clean.src, filtered.src)
        shutil.copyfile(clean.trg, filtered.trg)
        funnel = Funnel(clean.count(), dropped)
    if funnel.is_heavy_loss:
        job.events.warning(
            f"scoring {funnel.describe()}; stats.json has the share kept at each threshold"
        )

    summaries = {
        reason: histogram.summarize(map(float, read_segments(path))) | {"threshold": least}
        for reason, (path, least) in tests.items()
    }
    fluency = {"fluency": summaries["low-fluency"]} if settings.min_fluency else {}
    job.write_json(STATS, funnel.stats() | summaries.get("low-score", {"threshold": 0.0}) | fluency)
