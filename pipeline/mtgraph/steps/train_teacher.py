"""Trains the translation model."""

from mtgraph.config.settings.train_teacher import Settings
from mtgraph.corpus.segments import Corpus
from mtgraph.errors import DataError
from mtgraph.models import device, vocabulary
from mtgraph.models.architecture import Architecture
from mtgraph.models.folder import StoredModel
from mtgraph.steps.job import STATS, Job
from mtgraph.training.fit import fit
from mtgraph.training.tokens import TokenizedCorpus, tokenize


def run(settings: Settings, job: Job) -> None:
    where = device.claim(job.threads, job.gpus)
    pieces = vocabulary.Vocabulary(job.inputs / vocabulary.FILE_NAME)
    recipe = settings.recipe_for(Corpus.at(job.inputs, settings).count())
    shape = Architecture(
        vocabulary=len(pieces),
        encoder_layers=recipe.encoder_layers,
        decoder_layers=recipe.decoder_layers,
        width=recipe.width,
        feed_forward=recipe.feed_forward,
        heads=recipe.heads,
    )

    def tokenized(name: str, role: str) -> TokenizedCorpus:
        corpus = Corpus.at(job.inputs, settings, name)
        tokens = tokenize(corpus, pieces, recipe.max_tokens, job.scratch / name)
        if not len(tokens):
            raise DataError(f"every {role} pair is over teacher.max-tokens, {recipe.max_tokens}")
        return tokens

    train, validation = tokenized("corpus", "training"), tokenized("devtest", "validation")
    fitted = fit(
        shape, recipe, train, validation, seed=settings.seed, device=where, events=job.events
    )
    model = StoredModel(settings.src, settings.trg, shape, fitted.weights, pieces)
    model.save(job.outputs / "model")
    job.write_json(
        STATS,
        {
            "parameters": sum(weight.size for weight in fitted.weights.values()),
            "pairs": len(train),
            "too-long": train.left_out,
            "epochs": recipe.epochs,
            "updates": fitted.updates,
            "validation-cross-entropy": round(fitted.validation_cross_entropy, 4),
        },
    )
