"""The models that `gate.py` judges: retrainings of one small recipe, and regressions from it.

Each is kept as its translations, so that nothing is trained twice. A regression's strength is
raised until it costs 3 chrF on a calibration set. The gate sees only the test set. All three sets
are drawn from Multi30k's short captions, which a tiny model learns in seconds.
"""

import dataclasses
import functools
import random
import tempfile
from pathlib import Path

import numpy as np
from harness import public_data
from sacrebleu.metrics import CHRF

from mtgraph.config import presets, registry
from mtgraph.config.settings import tokenize as tokenize_settings
from mtgraph.config.settings import train as train_settings
from mtgraph.config.settings.base import LanguagePair
from mtgraph.corpus.formats import aligned
from mtgraph.corpus.segments import Corpus
from mtgraph.events import Events
from mtgraph.inference.decoders import native
from mtgraph.inference.decoders.base import Options
from mtgraph.models.formats.native_folder import StoredModel
from mtgraph.models.tokenizers import vocabulary_training
from mtgraph.steps import tokenize, train
from mtgraph.steps.job import Job

PAIR = LanguagePair("en", "de")
LEAST_DROP = 3.0
RECIPE = {
    "model": "nano",
    "encoder-layers": 1,
    "decoder-layers": 1,
    "width": 64,
    "feed-forward": 128,
    "epochs": 1,
    "batch-tokens": 500,
    "learning-rate": 0.01,
}
_MOST_WORDS = 10
_PARTS = {
    "test": slice(1000),
    "calibration": slice(1000, 1500),
    "validation": slice(1500, 1520),
    "training": slice(1520, None),
}
_BISECTIONS = 5


@functools.cache
def pairs_of(name):
    stem = public_data() / name
    return list(aligned.read_files(stem.with_suffix(".en"), stem.with_suffix(".de")))


@functools.cache
def short_captions(part):
    pairs = dict(pair for name in ("train", "val") for pair in pairs_of(f"multi30k/{name}"))
    short = [pair for pair in pairs.items() if len(pair[0].split()) <= _MOST_WORDS]
    random.Random(0).shuffle(short)
    return short[_PARTS[part]]


def captions():
    return short_captions("training")


class Workshop:
    """Makes models, and keeps their translations in a folder."""

    def __init__(self, folder):
        self.folder = Path(folder).absolute()
        self.folder.mkdir(parents=True, exist_ok=True)

    def translations(self, name, make):
        """Returns a model's translations of the test set. `make` is called only the first time."""
        if not (path := self.folder / f"{name}.de").exists():
            lines = translate(make(), "test")
            path.write_text("".join(f"{line}\n" for line in lines))
        return path.read_text().splitlines()

    @functools.cached_property
    def baseline(self):
        if not (folder := self.folder / "baseline").exists():
            self.trained(captions(), seed=0).save(folder)
        return StoredModel.load(folder)

    def trained(self, pairs, seed, **changes):
        """Trains from scratch, with a vocabulary learned from these pairs."""
        with tempfile.TemporaryDirectory() as scratch:
            (start := Path(scratch) / "start").mkdir()
            text = [side for pair in pairs for side in pair]
            (start / "vocab.spm").write_bytes(self._vocabulary(tuple(text)))
            return _train(Path(scratch), pairs, seed, RECIPE | changes, {})

    def tuned(self, pairs, seed, **settings):
        with tempfile.TemporaryDirectory() as scratch:
            self.baseline.save(Path(scratch) / "start")
            modules = {"network": registry.FAMILIES["native"].network}
            return _train(Path(scratch), pairs, seed, {"model": "start"} | settings, modules)

    @staticmethod
    @functools.lru_cache(maxsize=2)
    def _vocabulary(text):
        return vocabulary_training.train(list(text), 1000, seed=1)

    def drop_of(self, model):
        return self._baseline_score - _validation_score(model)

    @functools.cached_property
    def _baseline_score(self):
        return _validation_score(self.baseline)

    def first_regression(self, make, strengths):
        """Returns the first of these models that loses enough."""
        for strength in strengths:
            if (drop := self.drop_of(model := make(strength))) >= LEAST_DROP:
                return model, strength, drop
        raise ValueError(f"the strongest, {strength}, costs only {drop:.1f} chrF")

    def mildest_regression(self, make, strongest):
        """For damage that is cheap to try: the least that loses enough, found by bisection."""
        mild, found = 0.0, self.first_regression(make, [strongest])
        for _ in range(_BISECTIONS):
            if found[2] < LEAST_DROP + 0.3:
                break
            strength = (mild + found[1]) / 2
            if (drop := self.drop_of(model := make(strength))) >= LEAST_DROP:
                found = model, strength, drop
            else:
                mild = strength
        return found


def regressions(shop):
    """Returns, by name, a function that gives the model, its strength and its drop."""

    def retrained(seed, change, strengths):
        def make(strength):
            return shop.trained(change(captions(), strength, random.Random(seed)), seed)

        return lambda: shop.first_regression(make, strengths)

    def with_setting(seed, key, values):
        return lambda: shop.first_regression(
            lambda value: shop.trained(captions(), seed, **{key: value}), values
        )

    def tuned_on(seed, pairs, rates):
        return lambda: shop.first_regression(
            lambda rate: shop.tuned(pairs(), seed, epochs=2, **{"learning-rate": rate}), rates
        )

    def damaged(seed, part, change, strongest):
        def make(strength):
            generator, weights = np.random.default_rng(seed), dict(shop.baseline.weights)
            for name, matrix in weights.items():
                if part in name and matrix.ndim == 2:
                    weights[name] = change(matrix, strength, generator).astype(matrix.dtype)
            return dataclasses.replace(shop.baseline, weights=weights)

        return lambda: shop.mildest_regression(make, strongest)

    def shortest():
        return sorted(captions(), key=lambda pair: len(pair[1]))[:500]

    def untranslated():
        return [(src, src) for src, _ in captions()[:200]]

    rates = [3e-4, 6e-4, 1e-3, 2e-3, 4e-3, 8e-3, 2e-2]
    return {
        "too-little-data": retrained(201, _sampled, [0.65, 0.45]),
        "misaligned-pairs": retrained(202, _misaligned, [0.3, 0.6]),
        "cut-targets": retrained(203, _cut, [0.7, 1.0]),
        "untranslated-targets": retrained(204, _copied, [0.3, 0.5]),
        "shuffled-target-words": retrained(205, _scrambled, [0.7, 1.0]),
        "too-low-a-rate": with_setting(206, "learning-rate", [0.003, 0.0015]),
        "too-few-updates": with_setting(207, "batch-tokens", [1500, 3000]),
        "too-narrow": with_setting(208, "width", [32, 16]),
        "long-pairs-left-out": with_setting(209, "max-tokens", [16, 12]),
        "tuned-on-news": tuned_on(210, lambda: pairs_of("ntrex/news")[:200], rates),
        "tuned-on-short-captions": tuned_on(211, shortest, rates),
        "tuned-on-copies": tuned_on(212, untranslated, rates),
        "tuned-on-50-captions": tuned_on(213, lambda: captions()[:50] * 10, rates[2:]),
        "noisy-weights": damaged(214, "", _noisy, 0.8),
        "noisy-encoder": damaged(215, "encoder", _noisy, 1.5),
        "noisy-embeddings": damaged(216, "embed", _noisy, 1.0),
        "pruned-weights": damaged(217, "", _pruned, 0.8),
        "coarsely-rounded-weights": damaged(218, "", _rounded, 2.4),
        "lost-weights": damaged(219, "decoder", _zeroed, 0.6),
        "shrunken-decoder": damaged(220, "decoder", lambda matrix, by, _: matrix * (1 - by), 0.8),
    }


def _sampled(pairs, share, chance):
    return chance.sample(pairs, round(share * len(pairs)))


def _misaligned(pairs, share, chance):
    return [(s, chance.choice(pairs)[1] if chance.random() < share else t) for s, t in pairs]


def _cut(pairs, share, chance):
    def cut(words):
        return " ".join(words[: max(1, len(words) * 3 // 4)])

    return [(s, cut(t.split()) if chance.random() < share else t) for s, t in pairs]


def _copied(pairs, share, chance):
    return [(s, s if chance.random() < share else t) for s, t in pairs]


def _scrambled(pairs, share, chance):
    def scrambled(words):
        return " ".join(chance.sample(words, len(words)))

    return [(s, scrambled(t.split()) if chance.random() < share else t) for s, t in pairs]


def _noisy(matrix, strength, generator):
    return matrix + generator.normal(0, strength * matrix.std(), matrix.shape)


def _pruned(matrix, share, _):
    return np.where(abs(matrix) < np.quantile(abs(matrix), share), 0, matrix)


def _rounded(matrix, strength, _):
    step = strength * matrix.std()
    return np.round(matrix / step) * step


def _zeroed(matrix, share, generator):
    return matrix * (generator.random(matrix.shape) >= share)


def translate(model, name):
    with tempfile.TemporaryDirectory() as scratch:
        model.save(folder := Path(scratch) / "model")
        translator = native.create(folder, Options(beam_size=1, threads=1, scratch=Path(scratch)))
        return translator.translate([src for src, _ in short_captions(name)])


def _validation_score(model):
    references = [trg for _, trg in short_captions("calibration")]
    return CHRF().corpus_score(translate(model, "calibration"), [references]).score


def _train(folder, pairs, seed, teacher, modules):
    """Runs the pipeline's own steps, in this process. The folder has `start/`."""
    Corpus.at(folder, PAIR).write(pairs)
    Corpus.at(folder, PAIR, "devtest").write(short_captions("validation"))
    for name in ("checkpoint", "scratch"):
        (folder / name).mkdir()
    modules = modules | {
        "tokenizer": registry.FAMILIES["native"].tokenizer,
        "engine": registry.ENGINES["torch"],
    }
    places = folder, folder, folder / "checkpoint", folder / "scratch"
    job = Job(*places, threads=1, gpus=0, modules=modules, events=Events(folder / "events.jsonl"))
    recipes = presets.recipes({"engine": "torch"} | teacher)
    tokenize.run(tokenize_settings.Settings("en", "de", None, None, {}, recipes[0].max_tokens), job)
    train.run(train_settings.Settings("en", "de", seed, recipes, "cross-entropy", {}), job)
    return StoredModel.load(folder / "model")
