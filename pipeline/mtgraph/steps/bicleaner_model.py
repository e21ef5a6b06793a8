"""Trains a scorer on a sample of the clean pairs."""

import itertools

from mtgraph.config.settings.bicleaner_model import Settings
from mtgraph.corpus.frames import frame_of
from mtgraph.corpus.sampling import reservoir
from mtgraph.corpus.segments import Corpus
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
    wanted, corpora = settings.sample, (Corpus.at(path, settings) for path in job.numbered("train"))
    sample = reservoir(itertools.chain.from_iterable(corpora), wanted.size, wanted.seed)
    scorer.train(context, frame_of(sample), wanted.seed)
    job.write_json(STATS, {"sample": len(sample)})
