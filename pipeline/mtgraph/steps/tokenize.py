"""Turns the training and validation sets into token ids, so that no GPU waits for that."""

import functools
from dataclasses import replace

from mtgraph.config.settings.tokenize import Settings
from mtgraph.corpus.segments import Corpus
from mtgraph.errors import DataError
from mtgraph.steps.job import STATS, Job
from mtgraph.training.data.mixture import Mixture, tokenize, with_corrections
from mtgraph.training.data.tokens import TokenizedData


def run(settings: Settings, job: Job) -> None:
    tokenizers = job.use("tokenizer").load(job.inputs / "start")
    corpus, limit = Corpus.at(job.inputs, settings), settings.max_tokens
    sizes, weights = None, settings.weights
    if weights:
        sizes = job.read_json("sizes.json")
        if settings.corrections:
            weights = with_corrections(sizes, weights, settings.corrections)
    synthetic = Corpus.at(job.inputs, settings, "synthetic") if settings.mixing else None
    real = corpus, sizes, weights, settings.augment, settings.seed or 0
    training = Mixture(*real, synthetic, settings.mixing, settings.raw)
    if settings.terms:
        annotate = functools.partial(job.use("annotator").with_terms, settings)
        has_corrections = bool(settings.corrections)
        training = replace(training, annotate=annotate, ends_in_corrections=has_corrections)
    mixtures = {
        "training": training,
        "validation": Mixture(Corpus.at(job.inputs, settings, "devtest"), raw=settings.raw),
    }
    folder, sets = job.outputs / "tokens", {}
    for role, mixture in mixtures.items():
        sets[role] = tokenize(mixture, tokenizers, limit, folder / role)
        if not len(sets[role]):
            raise DataError(f"every {role} pair is over {settings.section}.max-tokens, {limit}")
    pairs = corpus.count() + (synthetic.count() if synthetic else 0)
    TokenizedData(pairs, **sets).describe(folder)
    job.write_json(
        STATS, {role: {"pairs": len(s), "too-long": s.too_long} for role, s in sets.items()}
    )
