"""Keeps the pairs whose score reaches the threshold."""

import itertools
import shutil

from mtgraph.config.settings.bicleaner import Settings
from mtgraph.corpus.segments import Corpus, read_segments
from mtgraph.filters.funnel import Funnel
from mtgraph.steps.job import STATS, Job


def run(settings: Settings, job: Job) -> None:
    clean, filtered = Corpus.at(job.inputs, settings), Corpus.at(job.outputs, settings)
    read = clean.count()
    if settings.threshold:
        scores = map(float, read_segments(job.inputs / "scores.zst"))
        passes = (score >= settings.threshold for score in scores)
        kept = filtered.write(itertools.compress(clean, passes))
    else:
        shutil.copyfile(clean.src, filtered.src)
        shutil.copyfile(clean.trg, filtered.trg)
        kept = read

    funnel = Funnel(kept, {"low-score": read - kept})
    if funnel.is_heavy_loss:
        job.events.warning(
            f"the threshold {settings.threshold} {funnel.describe()}; "
            "see experiment.bicleaner.dataset-thresholds"
        )
    job.write_json(STATS, funnel.stats() | {"threshold": settings.threshold})
