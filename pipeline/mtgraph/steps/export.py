"""Writes the final model in the forms that other programs load, a folder for each."""

from mtgraph.config.settings.export import Settings
from mtgraph.models.exporters.base import Exporter, export_whole
from mtgraph.steps.job import Job


def run(settings: Settings, job: Job) -> None:
    exporter: Exporter = job.use("exporter")
    for form in settings.formats:
        export_whole(exporter, job.inputs / "model", form, job.outputs / form, settings.int8)
