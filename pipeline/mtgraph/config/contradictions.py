"""What is wrong with a config although each of its values is valid by itself."""

import re
from collections.abc import Hashable, Iterator

from mtgraph.config import presets
from mtgraph.config.suggest import unknown
from mtgraph.config.validated import Config

Problem = tuple[tuple[Hashable, ...], str]

_BICLEANER = ("experiment", "bicleaner")
_MARIAN_OPTIONS_OF_OURS = {
    *("config", "model", "models", "vocabs", "train-sets", "valid-sets", "input", "output"),
    *("devices", "cpu-threads", "log", "quiet", "tempdir", "n-best", "keep-best", "no-reload"),
}


def contradictions(config: Config) -> Iterator[Problem]:
    for check in (_languages, _scoring, _teacher, _marian, _rl, _reuse):
        yield from check(config)


def leftovers(config: Config) -> Iterator[Problem]:
    """Settings that have nothing to apply to."""
    training_sets = config.sets("train")
    for key in config.values["experiment"]["bicleaner"]["dataset-thresholds"]:
        if not any(config.is_named(dataset, key) for dataset in training_sets):
            names = [dataset.name for dataset in training_sets]
            yield (*_BICLEANER, "dataset-thresholds", key), unknown("training set", key, names)
    if (
        config.values["teacher"]["engine"] != "marian"
        and config.values["marian-args"]["training-teacher"]
    ):
        yield ("marian-args", "training-teacher"), "only `teacher.engine: marian` reads this"
    if config.values["previous-group-ids"] and not config.start_stage:
        yield ("previous-group-ids",), "needs start-stage, to say which tasks are reused"


def _languages(config: Config) -> Iterator[Problem]:
    experiment = config.values["experiment"]
    if experiment["src"] == experiment["trg"]:
        yield ("experiment", "trg"), f"the same language as src, {experiment['src']}"


def _scoring(config: Config) -> Iterator[Problem]:
    training_sets = config.sets("train")
    bicleaner = config.values["experiment"]["bicleaner"]
    for index, key in enumerate(bicleaner["train-on"]):
        if not any(config.is_named(dataset, key) for dataset in training_sets):
            names = [dataset.name for dataset in training_sets]
            yield (*_BICLEANER, "train-on", index), unknown("training set", key, names)

    thresholds = bicleaner["dataset-thresholds"]
    for index, dataset in enumerate(training_sets):
        keys = [key for key in thresholds if config.is_named(dataset, key)]
        if len({thresholds[key] for key in keys}) > 1:
            yield (*_BICLEANER, "dataset-thresholds", keys[1]), f"the same dataset as {keys[0]}"
        if dataset.trusted and keys and thresholds[keys[0]]:
            yield (*_BICLEANER, "dataset-thresholds", keys[0]), "a trusted set is not scored"
        if dataset.trusted and "clean" in dataset.entry:
            yield ("datasets", "train", index, "clean"), "a trusted set is not filtered"


def _teacher(config: Config) -> Iterator[Problem]:
    for recipe in presets.recipes(config.values["teacher"]):
        if recipe["width"] % (2 * recipe["heads"]):
            sizes = f"width {recipe['width']} with {recipe['heads']} heads"
            yield ("teacher",), f"{sizes}: the width must be a multiple of twice the heads"
            break


def _marian(config: Config) -> Iterator[Problem]:
    teacher, sections = config.values["teacher"], config.values["marian-args"]
    if teacher["engine"] == "marian" and "decay-share" in teacher:
        yield ("teacher", "decay-share"), "Marian's rate falls with the inverse square root instead"
    for section in ("training-teacher", "decoding-teacher"):
        for name in sections[section]:
            if not re.fullmatch("[a-z][a-z0-9-]+", name):
                yield ("marian-args", section, name), "give a long option, without its dashes"
            elif name in _MARIAN_OPTIONS_OF_OURS:
                yield ("marian-args", section, name), "mtgraph sets this option itself"


def _rl(config: Config) -> Iterator[Problem]:
    if "rl" in config.values and not any(config.values["rl"]["reward"].values()):
        yield ("rl", "reward"), "at least one reward needs a weight above 0"


def _reuse(config: Config) -> Iterator[Problem]:
    if config.start_stage and not config.values["previous-group-ids"]:
        yield ("start-stage",), "needs previous-group-ids, to take the earlier tasks from"
    if {"start-stage", "start-task-prefix"} <= config.values.keys():
        yield ("start-task-prefix",), "another name for start-stage; give one of them"
