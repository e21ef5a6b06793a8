"""Scores one model's translations of one test set."""

import shutil

from mtgraph.config.settings.evaluate import Settings
from mtgraph.corpus.segments import read_segments
from mtgraph.metrics.sacre import score_corpus
from mtgraph.steps.job import Job


def run(settings: Settings, job: Job) -> None:
    path = shutil.copyfile(job.inputs / "hypotheses.txt", job.outputs / "hypotheses.txt")
    hypotheses = path.read_text(encoding="utf-8").split("\n")[:-1]
    references = list(read_segments(job.inputs / "reference.zst"))
    scores = score_corpus(hypotheses, [references], settings.trg)
    job.write_json("metrics.json", {"model": settings.model, "dataset": settings.dataset, **scores})
