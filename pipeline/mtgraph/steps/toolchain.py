"""Builds an outside tool from its pins and its recipe."""

from mtgraph.config.settings.toolchain import Settings
from mtgraph.steps.job import Job
from mtgraph.tools.build import build


def run(settings: Settings, job: Job) -> None:
    output = job.outputs / "toolchain"
    build(settings, job.inputs, output, scratch=job.scratch, threads=job.threads, events=job.events)
