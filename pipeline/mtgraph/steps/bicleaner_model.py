"""Trains the scorer on a sample of the clean pairs."""

import itertools

from mtgraph.config.settings.bicleaner_model import Settings
from mtgraph.corpus.frames import frame_of
from mtgraph.corpus.sampling import reservoir
from mtgraph.corpus.segments import Corpus
from mtgraph.filters.scorers.base import Scorer
from mtgraph.steps.job import STATS, Job


def run(settings: Settings, job: Job) -> None:
    scorer: Scorer = job.use("scorer")
    corpora = (Corpus.at(folder, settings) for folder in job.numbered("train"))
    sample = reservoir(itertools.chain.from_iterable(corpora), settings.sample_size, settings.seed)
    folder = job.outputs / "scorer"
    folder.mkdir()
    scorer.train(frame_of(sample), folder, settings.seed, job.events)
    job.write_json(STATS, {"sample": len(sample)})
