"""Gathers what the other tasks have counted and measured into a page and a summary."""

from mtgraph.config.settings.report import Settings
from mtgraph.report import render
from mtgraph.report.content import Content, TrainingSet
from mtgraph.steps.job import RUN_RECORD, STATS, Job


def run(settings: Settings, job: Job) -> None:
    content = Content(
        name=job.read_json(RUN_RECORD)["experiment"],
        src=settings.src,
        trg=settings.trg,
        training_sets=[
            TrainingSet(
                name,
                clean=job.read_json(f"clean/{index}/{STATS}"),
                bicleaner=job.read_json(f"bicleaner/{index}/{STATS}"),
            )
            for index, name in enumerate(settings.training_sets)
        ],
        merge=job.read_json(f"merge/{STATS}"),
        models={model: job.read_json(f"{model}/{STATS}") for model in settings.models},
        scores=[
            job.read_json(folder / "metrics.json")
            for model in settings.models
            for folder in job.numbered(f"{model}/scores")
        ],
    )
    (job.outputs / "report.html").write_text(render.page(content), encoding="utf-8")
    (job.outputs / "summary.md").write_text(render.summary(content), encoding="utf-8")
