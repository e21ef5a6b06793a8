"""Normalises a training set, drops its bad pairs, and puts forward some for holding out."""

from collections.abc import Iterator

import polars as pl

from mtgraph.config.settings.clean import Settings
from mtgraph.corpus.frames import read_frames, write_frames
from mtgraph.corpus.segments import Corpus
from mtgraph.filters.cleaner import Cleaner
from mtgraph.filters.funnel import Funnel
from mtgraph.filters.held_out import Candidates
from mtgraph.filters.normalize import normalize_pairs
from mtgraph.steps.job import STATS, Job


def run(settings: Settings, job: Job) -> None:
    raw = Corpus.at(job.inputs, settings)
    cleaner = settings.rules and Cleaner(settings.rules, settings)
    held_out = settings.held_out
    candidates = held_out and Candidates(held_out.seed, held_out.max_pairs)

    def cleaned() -> Iterator[pl.DataFrame]:
        for pairs in map(normalize_pairs, job.tracked("cleaning", read_frames(raw), raw.count())):
            kept = cleaner.filter(pairs) if cleaner else pairs
            if candidates:
                candidates.offer(kept)
            yield kept

    kept = write_frames(Corpus.at(job.outputs, settings), cleaned())
    if candidates:  # They stay in the corpus too: merge removes those that it chooses.
        write_frames(Corpus.at(job.outputs, settings, "candidates"), [candidates.all()])

    funnel = Funnel(kept, cleaner.dropped if cleaner else {})
    for language in cleaner.unchecked_languages if cleaner else []:
        job.events.note(f"language identification does not know {language}: that side is unchecked")
    if funnel.is_heavy_loss:
        job.events.warning(f"cleaning {funnel.describe()}; see experiment.clean")
    job.write_json(STATS, funnel.stats())
