"""Takes a ready-made model from its address, and checks that it can serve its purpose."""

from mtgraph.config.settings.fetch_model import Settings
from mtgraph.models.sources.base import Request, Source
from mtgraph.steps.job import STATS, Job


def run(settings: Settings, job: Job) -> None:
    source: Source = job.use("source")
    folders = job.inputs / "start", job.outputs / settings.folder, job.checkpoint, job.scratch
    pins = source.fetch(Request(settings, *folders, job.events))
    stats = {"address": settings.address, **pins}
    if settings.folder == "scorer":  # The first release recorded a scorer's pin under this key.
        pin = pins.get("revision") or settings.sha256
        stats["fetched"] = {settings.address: pin} if settings.address else {}
    job.write_json(STATS, stats)
