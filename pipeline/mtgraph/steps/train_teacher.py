"""Trains the translation model."""

from mtgraph.config.settings.train_teacher import Settings
from mtgraph.corpus.segments import Corpus
from mtgraph.models.architecture import Architecture
from mtgraph.models.folder import StoredModel
from mtgraph.models.vocabulary import Vocabularies
from mtgraph.steps.job import STATS, Job
from mtgraph.tools.tool import Tool
from mtgraph.training.engines.base import Course, Engine


def run(settings: Settings, job: Job) -> None:
    engine: Engine = job.use("engine")
    pieces = Vocabularies.load(job.inputs)
    train = Corpus.at(job.inputs, settings)
    pairs = train.count()
    recipe = settings.recipe_for(pairs)
    shape = Architecture(
        vocabulary=len(pieces.trg),
        source_vocabulary=len(pieces.src) if pieces.are_split else None,
        encoder_layers=recipe.encoder_layers,
        decoder_layers=recipe.decoder_layers,
        width=recipe.width,
        feed_forward=recipe.feed_forward,
        heads=recipe.heads,
    )
    course = Course(
        train=train,
        validation=Corpus.at(job.inputs, settings, "devtest"),
        vocabularies=pieces,
        shape=shape,
        recipe=recipe,
        marian_args=settings.marian_args,
        seed=settings.seed,
        threads=job.threads,
        gpus=job.gpus,
        scratch=job.scratch,
        checkpoint=job.checkpoint,
        tool=Tool(job.toolchain),
        events=job.events,
    )
    fitted = engine.fit(course)

    model = StoredModel(settings.src, settings.trg, fitted.shape, fitted.weights, pieces)
    model.save(job.outputs / "model")
    job.write_json(
        STATS,
        {
            "parameters": sum(weight.size for weight in fitted.weights.values()),
            "pairs": pairs - fitted.too_long,
            "too-long": fitted.too_long,
            "epochs": fitted.epochs,
            "updates": fitted.updates,
            "validation-cross-entropy": round(fitted.validation_cross_entropy, 4),
        },
    )
