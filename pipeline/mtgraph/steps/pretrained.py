"""Turns somebody's trained model into a `model/` folder."""

from mtgraph.config.settings.pretrained import Settings
from mtgraph.models.sources.base import Request, Source
from mtgraph.steps.job import STATS, Job


def run(settings: Settings, job: Job) -> None:
    source: Source = job.use("source")
    folders = job.inputs / "start", job.outputs / "model", job.checkpoint, job.scratch
    pins = source.fetch(Request(settings, *folders, job.events))
    job.write_json(STATS, {"address": settings.address, **pins})
