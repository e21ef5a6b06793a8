"""Trains a scorer on a sample of the clean pairs."""

import shutil

from mtgraph.config.settings.bicleaner_model import Settings
from mtgraph.corpus.frames import frame_of
from mtgraph.corpus.segments import Corpus
from mtgraph.filters.scorers import origin
from mtgraph.filters.scorers.base import Scorer, ScorerContext
from mtgraph.steps.job import STATS, Job
from mtgraph.tools.tool import Tool


def run(settings: Settings, job: Job) -> None:
    scorer: Scorer = job.use("scorer")
    folder = job.outputs / "scorer"
    folder.mkdir()
    context = ScorerContext(
        settings, folder, job.scratch, Tool(job.toolchain()), job.gpus, job.events
    )
    sample = frame_of(Corpus.at(job.inputs, settings, "sample"))
    scorer.train(context, sample, settings.sample.seed)
    shutil.copyfile(job.inputs / origin.FILE_NAME, folder / origin.FILE_NAME)
    job.write_json(STATS, {"sample": len(sample)})
