"""Scores each sentence's fluency. `merge-mono` applies the threshold, so that it can change."""

import polars as pl

from mtgraph.config.settings.score_mono import Settings
from mtgraph.corpus.segments import TEXT, batched, count_segments, read_segments, write_segments
from mtgraph.filters.scorers import fluency
from mtgraph.filters.scorers.base import ScorerContext
from mtgraph.steps.job import Job
from mtgraph.tools.tool import Tool


def run(settings: Settings, job: Job) -> None:
    folder, tool, text = job.inputs / "scorer", Tool(job.toolchain()), job.inputs / TEXT
    context = ScorerContext(settings, folder, job.scratch, tool, job.gpus, job.events)
    batches = job.tracked("scoring", batched(read_segments(text)), count_segments(text))
    side = "src" if settings.language == settings.src else "trg"
    frames = (pl.DataFrame({side: batch}) for batch in batches)
    scores = (score for batch in fluency.score(context, frames) for score in batch)
    write_segments(job.outputs / "scores.zst", (f"{score:.4f}" for score in scores))
