"""Scores each pair. The threshold is another task's business, so changing it rescores nothing."""

from mtgraph.config.settings.bicleaner_score import Settings
from mtgraph.corpus.frames import read_frames
from mtgraph.corpus.segments import Corpus, segment_writer
from mtgraph.filters.scorers.base import Scorer
from mtgraph.steps.job import Job


def run(settings: Settings, job: Job) -> None:
    scorer: Scorer = job.use("scorer")
    corpus = Corpus.at(job.inputs, settings)
    frames = job.tracked("scoring", read_frames(corpus), corpus.count())
    with segment_writer(job.outputs / "scores.zst") as write:
        for scores in scorer.score(job.inputs / "scorer", frames):
            write([f"{score:.4f}" for score in scores])
