"""Trains the translation model."""

from mtgraph.config.settings.train import Settings
from mtgraph.corpus.segments import Corpus
from mtgraph.steps.job import STATS, Job
from mtgraph.tools.tool import Tool
from mtgraph.training.data.material import Material
from mtgraph.training.engines.base import Course, Engine, Fitted

_ENDINGS = {"max-hours": "the time budget was spent", "patience": "validation stopped improving"}


def run(settings: Settings, job: Job) -> None:
    engine: Engine = job.use("engine")
    record(engine.fit(course_of(settings, job)), settings, job)


def course_of(settings: Settings, job: Job) -> Course:
    corpus = Corpus.at(job.inputs, settings)
    sizes = job.read_json("sizes.json") if settings.weights else None
    network = job.use("network") if "network" in job.modules else None
    return Course(
        settings=settings,
        recipe=settings.recipe_for(corpus.count()),
        train=Material(corpus, sizes, settings.weights, settings.augment, settings.seed),
        validation=Corpus.at(job.inputs, settings, "devtest"),
        start=job.inputs / "start",
        load=network and network.load,
        load_tokenizers=network and network.load_tokenizers,
        output=job.outputs / "model",
        threads=job.threads,
        gpus=job.gpus,
        scratch=job.scratch,
        checkpoint=job.checkpoint,
        tool=Tool(job.toolchain),
        events=job.events,
        processes=job.processes,
        loader_workers=job.loader_workers,
    )


def record(fitted: Fitted, settings: Settings, job: Job) -> None:
    if why := _ENDINGS.get(fitted.ended_by):
        job.events.note(f"training ended in epoch {fitted.epochs}: {why}")
    scores = {f"validation-{k}": round(v, 4) for k, v in fitted.best.items() if k != "step"}
    job.write_json(
        STATS,
        {
            "parameters": fitted.parameters,
            "pairs": fitted.pairs,
            "too-long": fitted.too_long,
            "epochs": fitted.epochs,
            "updates": fitted.updates,
            "ended-by": fitted.ended_by,
            "best-model": settings.best_model,
            **scores,
            "curve": fitted.curve,
        },
    )
