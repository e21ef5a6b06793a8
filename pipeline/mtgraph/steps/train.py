from msgspec.structs import replace

from mtgraph.config.settings.train import Recipe, Settings
from mtgraph.models.formats import description
from mtgraph.steps.job import STATS, Job
from mtgraph.tools.tool import Tool
from mtgraph.training.data.alignments import Alignments
from mtgraph.training.data.tokens import TokenizedData
from mtgraph.training.engines.base import Engine, TrainingJob, TrainingResult

_UNKNOWN_SHARE_WORTH_A_WARNING = 0.005
_ENDINGS = {"max-hours": "the time budget was spent", "patience": "validation stopped improving"}


def run(settings: Settings, job: Job) -> None:
    job.events.progress("loading the model and its data", 0)
    engine: Engine = job.use("engine")
    record(engine.fit(training_job(settings, job)), settings, job)


def training_job(settings: Settings, job: Job) -> TrainingJob:
    data = TokenizedData.load(job.inputs / "tokens")
    share = data.training.unknown / sum(part.target_tokens for part in data.training.parts)
    if share > _UNKNOWN_SHARE_WORTH_A_WARNING:
        job.events.warning(
            f"the model's vocabulary cannot spell {share:.1%} of the target tokens; "
            "start from a model that knows this script"
        )
    if not settings.recipes[0].shape and description.read(job.inputs / "start").has_memory:
        job.events.warning("training does not keep the start's memory; a `memory` section adds one")
    network = job.use("network") if "network" in job.modules else None
    recipe, alignments = _fitted_to_start(settings.recipe_for(data.merged_pairs), job), None
    if recipe.guided_alignment:
        alignments = Alignments.load(job.inputs / "alignments", data.training)
    return TrainingJob(
        settings=settings,
        recipe=recipe,
        data=data,
        start=job.inputs / "start",
        load=network and network.load,
        output=job.outputs / "model",
        threads=job.threads,
        gpus=job.gpus,
        scratch=job.scratch,
        checkpoint=job.checkpoint,
        tool=Tool(job.toolchain("marian*")),
        events=job.events,
        processes=job.processes,
        loader_workers=job.loader_workers,
        alignments=alignments,
    )


def _fitted_to_start(recipe: Recipe, job: Job) -> Recipe:
    """Lower the learning rate for a wide model, about as the presets do."""
    if not (recipe.rate_width and (shape := description.read(job.inputs / "start").architecture)):
        return recipe
    factor = min(1.0, recipe.rate_width / shape.width)
    return replace(recipe, learning_rate=recipe.learning_rate * factor)


def record(result: TrainingResult, settings: Settings, job: Job) -> None:
    description.record_training(job.outputs / "model", settings.learns_terms)
    if why := _ENDINGS.get(result.ended_by):
        job.events.note(f"training ended in epoch {result.epochs}: {why}")
    scores = {f"validation-{k}": round(v, 4) for k, v in result.best.items() if k != "step"}
    job.write_json(
        STATS,
        {
            "parameters": result.parameters,
            "pairs": result.pairs,
            "too-long": result.too_long,
            "epochs": result.epochs,
            "updates": result.updates,
            "ended-by": result.ended_by,
            "best-model": settings.best_model,
            **scores,
            "curve": result.curve,
        },
    )
