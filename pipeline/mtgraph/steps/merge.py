"""Joins the training sets, and puts the validation and test sets beside the result."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl

from mtgraph.config.settings.merge import Settings
from mtgraph.corpus.frames import frame_of, read_frames, write_frames
from mtgraph.corpus.segments import Corpus
from mtgraph.errors import DataError
from mtgraph.filters.deduplicate import first_occurrences
from mtgraph.filters.funnel import Funnel
from mtgraph.filters.held_out import Candidates
from mtgraph.filters.leakage import leaks
from mtgraph.filters.normalize import normalize_pairs
from mtgraph.steps.job import STATS, Job

_FEW_HELD_OUT = 100


def run(settings: Settings, job: Job) -> None:
    devtest = pl.concat(_evaluation_sets("devtest", settings, job))
    tests = _evaluation_sets("test", settings, job)
    write_frames(Corpus.at(job.outputs, settings, "devtest"), [devtest])
    for index, test in enumerate(tests):
        write_frames(Corpus.at(job.outputs, settings, f"test-{index}"), [test])

    funnel = _write_training_set(pl.concat([devtest, *tests]), settings, job)
    if not funnel.read:
        raise DataError("no training pair is left after cleaning and scoring; see the warnings")
    if not funnel.kept:
        raise DataError(f"no training pair is left: merging {funnel.describe()}")
    sizes = {"devtest": devtest.height, "test": [test.height for test in tests]}
    job.write_json(STATS, funnel.stats() | sizes)


def _evaluation_sets(role: str, settings: Settings, job: Job) -> list[pl.DataFrame]:
    if given := job.numbered(role):
        return [normalize_pairs(frame_of(Corpus.at(folder, settings))) for folder in given]

    assert settings.held_out
    candidates = Candidates(settings.held_out.seed, settings.held_out.max_pairs)
    for pairs in _frames(job.numbered("candidates"), settings, "candidates"):
        candidates.offer(pairs)
    held_out = candidates.take(role, settings.held_out.share)
    if held_out.is_empty():
        raise DataError(f"too few clean pairs to hold any out; add data, or give datasets.{role}")
    if held_out.height < _FEW_HELD_OUT:
        job.events.warning(
            f"the held-out {role} set has only {held_out.height} pairs, so its scores say little; "
            f"raise experiment.held-out.share, or give datasets.{role}"
        )
    return [held_out]


def _write_training_set(reserved: pl.DataFrame, settings: Settings, job: Job) -> Funnel:
    folders = job.numbered("train")
    first = first_occurrences(job.tracked("finding duplicates", _frames(folders, settings)))
    rules = {
        "empty": (pl.col("src") == "") | (pl.col("trg") == ""),  # a trusted set can hold these
        "in-validation-or-test": leaks(reserved),
        "duplicate": ~pl.col("first"),
    }
    dropped = dict.fromkeys(rules, 0)

    def survivors() -> Iterator[pl.DataFrame]:
        start = 0
        for pairs in job.tracked("merging", _frames(folders, settings), len(first)):
            kept = pairs.with_columns(first=first[start : start + pairs.height])
            start += pairs.height
            for reason, bad in rules.items():
                before, kept = kept.height, kept.filter(~bad)
                dropped[reason] += before - kept.height
            yield kept

    return Funnel(write_frames(Corpus.at(job.outputs, settings), survivors()), dropped)


def _frames(
    folders: Iterable[Path], settings: Settings, name: str = "corpus"
) -> Iterator[pl.DataFrame]:
    for folder in folders:
        yield from read_frames(Corpus.at(folder, settings, name))
