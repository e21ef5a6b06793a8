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


def _languages(config: Config) -> Iterator[Problem]:
    experiment = config.values["experiment"]
    if experiment["src"] == experiment["trg"]:
        yield ("experiment", "trg"), f"the same language as src, {experiment['src']}"


def _scoring(config: Config) -> Iterator[Problem]:
    training_sets = config.sets("train")
    bicleaner = config.values["experiment"]["bicleaner"]
    mentions = [(("dataset-thresholds", key), key) for key in bicleaner["dataset-thresholds"]]
    mentions += [(("train-on", index), key) for index, key in enumerate(bicleaner["train-on"])]
    for path, key in mentions:
        named = next((d for d in training_sets if config.is_named(d, key)), None)
        if named is None:
            yield _BICLEANER + path, unknown("training set", key, [d.name for d in training_sets])
        elif named.trusted and bicleaner["dataset-thresholds"].get(path[1]):
            yield _BICLEANER + path, "a trusted set is not scored; remove this or `trusted`"

    for dataset in training_sets:
        keys = [key for key in bicleaner["dataset-thresholds"] if config.is_named(dataset, key)]
        if len(keys) > 1:
            yield (*_BICLEANER, "dataset-thresholds", keys[1]), f"the same dataset as {keys[0]}"


def _teacher(config: Config) -> Iterator[Problem]:
    for recipe in presets.recipes(config.values["teacher"]):
        if recipe["width"] % (2 * recipe["heads"]):
            sizes = f"width {recipe['width']} with {recipe['heads']} heads"
            yield ("teacher",), f"{sizes}: the width must be a multiple of twice the heads"
            break


def _marian(config: Config) -> Iterator[Problem]:
    teacher, sections = config.values["teacher"], config.values["marian-args"]
    if teacher["engine"] != "marian" and sections["training-teacher"]:
        yield ("marian-args", "training-teacher"), "only `teacher.engine: marian` reads this"
    if teacher["engine"] == "marian" and "decay-share" in teacher:
        yield ("teacher", "decay-share"), "Marian's rate falls with the inverse square root instead"
    for section, options in sections.items():
        for name in options:
            if not re.fullmatch("[a-z][a-z0-9-]+", name):
                yield ("marian-args", section, name), "give a long option, without its dashes"
            elif name in _MARIAN_OPTIONS_OF_OURS:
                yield ("marian-args", section, name), "mtgraph sets this option itself"


def _rl(config: Config) -> Iterator[Problem]:
    if "rl" in config.values and not any(config.values["rl"]["reward"].values()):
        yield ("rl", "reward"), "at least one reward needs a weight above 0"


def _reuse(config: Config) -> Iterator[Problem]:
    if config.values["previous-group-ids"] and not config.start_stage:
        yield ("previous-group-ids",), "needs start-stage, to say which tasks are reused"
    elif config.start_stage and not config.values["previous-group-ids"]:
        yield ("start-stage",), "needs previous-group-ids, to take the earlier tasks from"
    if {"start-stage", "start-task-prefix"} <= config.values.keys():
        yield ("start-task-prefix",), "another name for start-stage; give one of them"
