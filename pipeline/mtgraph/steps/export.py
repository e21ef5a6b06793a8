"""Writes the final model in the forms that other programs load, a folder for each."""

from typing import Any

from mtgraph.config.settings.export import Settings
from mtgraph.models.exporters.base import export_whole
from mtgraph.report.export_readme import WithReadme
from mtgraph.steps.job import STATS, Job


def run(settings: Settings, job: Job) -> None:
    exporter = WithReadme(job.use("exporter"), _scores(settings, job))
    for form in settings.formats:
        export_whole(exporter, job.inputs / "model", form, job.outputs / form, settings.int8)


def _scores(settings: Settings, job: Job) -> list[dict[str, Any]]:
    choice = job.inputs / "choose-teacher" / STATS
    name = job.read_json(choice)["chosen"] if choice.exists() else settings.model
    return [job.read_json(folder / "metrics.json") for folder in job.numbered(f"scores/{name}")]
