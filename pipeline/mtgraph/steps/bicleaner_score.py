"""Scores each pair. The threshold is another task's business, so changing it rescores nothing."""

from mtgraph.config.settings.bicleaner_score import Settings
from mtgraph.corpus.frames import frame_of, read_frames
from mtgraph.corpus.sampling import reservoir
from mtgraph.corpus.segments import Corpus, segment_writer
from mtgraph.errors import MtgraphError
from mtgraph.filters.scorers import origin
from mtgraph.filters.scorers.base import Scorer, ScorerContext
from mtgraph.steps.job import Job
from mtgraph.tools.tool import Tool


def run(settings: Settings, job: Job) -> None:
    scorer: Scorer = job.use("scorer")
    folder, tool = job.inputs / "scorer", Tool(job.toolchain())
    corpus, unseen = Corpus.at(job.inputs, settings), None
    if sample := origin.sample_to_learn_from(folder, corpus):
        unseen = frame_of(reservoir(corpus, sample.size, sample.seed))
    context = ScorerContext(settings, folder, job.scratch, tool, job.gpus, job.events, unseen)
    pairs, scored = corpus.count(), 0
    with segment_writer(job.outputs / "scores.zst") as write:
        for scores in scorer.score(context, job.tracked("scoring", read_frames(corpus), pairs)):
            write([f"{score:.4f}" for score in scores])
            scored += len(scores)
    if scored != pairs:
        raise MtgraphError(f"the scorer gave {scored} scores for {pairs} pairs")
