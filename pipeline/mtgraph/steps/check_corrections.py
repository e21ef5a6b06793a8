"""Counts the corrections that a model reproduces, character for character."""

import msgspec

from mtgraph.config.settings.check_corrections import FORMAT, RESULT, Miss, Reproduction, Settings
from mtgraph.corpus.segments import Corpus
from mtgraph.steps.job import Job
from mtgraph.text.normalize import normalize_lines


def run(settings: Settings, job: Job) -> None:
    lines = (job.inputs / "hypotheses.txt").read_text(encoding="utf-8").split("\n")[:-1]
    rows = zip(Corpus.at(job.inputs, settings), normalize_lines(lines), strict=True)
    missed = [Miss(source, wanted, found) for (source, wanted), found in rows if found != wanted]
    result = Reproduction(FORMAT, settings.model, len(lines), len(lines) - len(missed), missed)
    job.write_json(RESULT, msgspec.to_builtins(result))
