"""Joins the prompts for reinforcement learning, without the validation and test sentences."""

from collections.abc import Iterator

import polars as pl

from mtgraph.config.settings.prompts import Settings
from mtgraph.corpus.frames import frame_of, read_frames, write_frames
from mtgraph.corpus.segments import Corpus
from mtgraph.errors import DataError
from mtgraph.filters.near_duplicates import near_duplicate_keys
from mtgraph.steps.job import STATS, Job
from mtgraph.text.normalize import normalize_pairs


def run(settings: Settings, job: Job) -> None:
    reserved = (frame_of(Corpus.at(folder, settings)) for folder in job.numbered("reserved"))
    taken = near_duplicate_keys(pl.concat(reserved)["src"]).implode()
    counts = {"empty": 0, "in-validation-or-test": 0}

    def kept() -> Iterator[pl.DataFrame]:
        for folder in job.numbered("prompts"):
            for frame in map(normalize_pairs, read_frames(Corpus.at(folder, settings))):
                is_empty = frame["src"] == ""
                leaks = near_duplicate_keys(frame["src"]).is_in(taken) & ~is_empty
                counts["empty"] += int(is_empty.sum())
                counts["in-validation-or-test"] += int(leaks.sum())
                yield frame.filter(~is_empty & ~leaks)

    if not (count := write_frames(Corpus.at(job.outputs, settings), kept())):
        raise DataError("every prompt is empty, or is in the validation or test sets")
    job.write_json(STATS, {"kept": count, "dropped": counts})
