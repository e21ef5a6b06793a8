"""Trains and tunes small models without the graph, on whatever device and with whatever settings.

It imports only what training itself needs, so that it also works on a bare GPU host.
"""

import itertools
import json
from pathlib import Path

import msgspec
import torch
from lightning import Callback

from mtgraph.config import presets
from mtgraph.config.sections.rl import Tuning
from mtgraph.config.settings import rl_finetune as rl_settings
from mtgraph.config.settings import tokenize as tokenize_settings
from mtgraph.config.settings import train as teacher_settings
from mtgraph.config.settings.base import LanguagePair
from mtgraph.corpus.segments import Corpus
from mtgraph.events import Events
from mtgraph.models.formats.native_folder import StoredModel
from mtgraph.models.networks import native
from mtgraph.models.padding import Padded
from mtgraph.models.tokenizers import vocabulary_training
from mtgraph.steps import rl_finetune, tokenize
from mtgraph.steps import train as train_step
from mtgraph.steps.job import Job
from mtgraph.training.data.alignments import Alignments
from mtgraph.training.data.tokens import TokenizedData
from mtgraph.training.engines import torch as engine
from support import toy

PAIR = LanguagePair("en", "de")
SMALL = {
    "model": "nano",
    "epochs": 6,
    "width": 64,
    "feed-forward": 128,
    "encoder-layers": 1,
    "decoder-layers": 1,
    "batch-tokens": 400,
    "learning-rate": 0.005,
}
_TUNING = {
    "steps": 40,
    "reward": {"chrf": 1},
    "max-new-tokens": 40,
    "learning-rate": 0.003,
    "guards": {"bleu": 100, "chrf": 100, "length-ratio": 100, "kl": 1000},
}


class Interrupt(Callback):
    """Ends a training after so many updates, as a kill would."""

    def __init__(self, updates):
        self.updates = updates

    def on_train_batch_start(self, trainer, module, *_):
        if module.progress.updates == self.updates:
            raise InterruptedError


def write_inputs(folder, pairs=600):
    """Writes what `merge`, `vocab` and `tokenize` would leave for the toy corpus."""
    (folder / "start").mkdir(parents=True)
    Corpus.at(folder, PAIR).write(toy.pairs(pairs))
    Corpus.at(folder, PAIR, "devtest").write(toy.pairs(60, 2000))
    text = list(itertools.chain.from_iterable(toy.pairs(pairs)))
    (folder / "start/vocab.spm").write_bytes(vocabulary_training.train(text, 400, seed=1))
    modules = {"tokenizer": "mtgraph.models.tokenizers.vocabulary"}
    tokenizing = job(folder, folder / "tokenize", modules)
    tokenize.run(tokenize_settings.Settings("en", "de", None, None, {}, 200), tokenizing)
    (tokenizing.outputs / "tokens").rename(folder / "tokens")
    return folder


def job(inputs, folder, modules=None, **resources):
    """A second job in the same folder finds the first one's checkpoint."""
    outputs, checkpoint = folder / "outputs", folder / "checkpoint"
    scratch = folder / f"scratch-{len(list(folder.glob('scratch-*')))}"
    for path in (outputs, checkpoint, scratch):
        path.mkdir(parents=True, exist_ok=True)
    return Job(
        inputs=inputs,
        outputs=outputs,
        checkpoint=checkpoint,
        scratch=scratch,
        modules=modules or {},
        events=Events(outputs / "events.jsonl"),
        **{"threads": 1, "gpus": 0} | resources,
    )


def settings_for(teacher):
    recipes = presets.recipes({"engine": "torch"} | teacher)
    return teacher_settings.Settings("en", "de", 1, recipes, "cross-entropy", {})


def train(inputs, folder, teacher=None, callbacks=(), **resources):
    """Returns the output folder."""
    settings, given = settings_for(SMALL | (teacher or {})), job(inputs, folder, **resources)
    fitted = engine.fit(train_step.training_job(settings, given), callbacks)
    train_step.record(fitted, settings, given)
    return given.outputs


def tune(inputs, model, folder, rl, **resources):
    """Returns the output folder."""
    (own_inputs := folder / "inputs").mkdir(parents=True)
    for path in [*inputs.glob("*.zst"), model]:
        (own_inputs / path.name).symlink_to(path)
    modules = {
        "network": "mtgraph.models.networks.native",
        "chrf": "mtgraph.training.rl.rewards.chrf",
    }
    given = job(own_inputs, folder, modules, **resources)
    tuning = msgspec.convert(_TUNING | rl, Tuning)
    rl_finetune.run(rl_settings.Settings("en", "de", 1, tuning, None), given)
    return given.outputs


def share_attended(inputs, outputs):
    """Returns the share of target pieces for which the guided head peaks at their link."""
    corpus = TokenizedData.load(inputs / "tokens").training
    links = torch.tensor(Alignments.load(inputs / "alignments", corpus).stretch(0, 100))
    source, target = map(Padded.of, zip(*map(corpus.pair, range(100)), strict=True))
    network = native.trainable(StoredModel.load(outputs / "model")).network.eval()
    _, attention = network.decode_aligned(network.encode(source.ids, source.mask), target.ids)
    return (target.without_padding(attention).argmax(dim=1) == links).float().mean()


def stats(outputs: Path):
    return json.loads((outputs / "stats.json").read_text())
