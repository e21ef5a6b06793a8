"""Runs another step, such as the gate, on the inputs of the best variant of a sweep."""

import dataclasses

import msgspec

from mtgraph.config.settings.best_variant import Settings
from mtgraph.config.settings.choose_variant import RANKING
from mtgraph.errors import MtgraphError
from mtgraph.steps.job import Job


def run(settings: Settings, job: Job) -> None:
    number = str(job.read_json(RANKING)["variants"][0]["number"])
    if not (bound := settings.variants.get(number)):
        raise MtgraphError("the best variant of the sweep has no such task")
    inputs, scratch, variants = job.scratch / "inputs", job.scratch / "own", job.inputs / "variants"
    inputs.mkdir()
    scratch.mkdir()
    for path in {*job.inputs.iterdir(), *(variants / number).iterdir()} - {variants}:
        (inputs / path.name).symlink_to(path.absolute())
    step = job.use("step")
    step.run(
        msgspec.convert(bound.settings, step.Settings),
        dataclasses.replace(job, inputs=inputs, scratch=scratch, modules=bound.uses),
    )
