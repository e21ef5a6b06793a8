"""What is wrong with a config although each of its values is valid by itself."""

import re
from collections.abc import Iterator

from mtgraph.config import evaluation, locations, presets, rl
from mtgraph.config.reading.document import Problem
from mtgraph.config.validated import Config
from mtgraph.suggest import unknown

_BICLEANER = ("experiment", "bicleaner")
_MARIAN_OPTIONS_OF_OURS = {
    *("config", "model", "models", "vocabs", "train-sets", "valid-sets", "input", "output"),
    *("devices", "cpu-threads", "log", "quiet", "tempdir", "n-best", "keep-best", "no-reload"),
}


def contradictions(config: Config) -> Iterator[Problem]:
    for check in (_languages, _scoring, _teacher, _start, _marian, _rl, _reuse, _cache):
        yield from check(config)
    yield from evaluation.problems(config.values, config.evaluation, config.sets("test"))


def leftovers(config: Config) -> Iterator[Problem]:
    """Settings that have nothing to apply to."""
    for key in config.values["experiment"]["bicleaner"]["dataset-thresholds"]:
        if problem := _unknown_training_set(config, key):
            yield (*_BICLEANER, "dataset-thresholds", key), problem
    by_marian = config.values["teacher"]["engine"] == "marian"
    if config.values["marian-args"]["training-teacher"] and not by_marian:
        yield ("marian-args", "training-teacher"), "only `teacher.engine: marian` reads this"
    if config.start:
        yield from _unused_by_start(config)
    if config.values["previous-group-ids"] and not config.start_stage:
        yield ("previous-group-ids",), "needs start-stage, to say which tasks are reused"


def _languages(config: Config) -> Iterator[Problem]:
    experiment = config.values["experiment"]
    if experiment["src"] == experiment["trg"]:
        yield ("experiment", "trg"), f"the same language as src, {experiment['src']}"


def _scoring(config: Config) -> Iterator[Problem]:
    bicleaner = config.values["experiment"]["bicleaner"]
    for index, key in enumerate(bicleaner["train-on"]):
        if problem := _unknown_training_set(config, key):
            yield (*_BICLEANER, "train-on", index), problem

    thresholds = bicleaner["dataset-thresholds"]
    for index, dataset in enumerate(config.sets("train")):
        keys = [key for key in thresholds if config.is_named(dataset, key)]
        if len({thresholds[key] for key in keys}) > 1:
            yield (*_BICLEANER, "dataset-thresholds", keys[1]), f"the same dataset as {keys[0]}"
        if dataset.trusted and keys and thresholds[keys[0]]:
            yield (*_BICLEANER, "dataset-thresholds", keys[0]), "a trusted set is not scored"
        if dataset.trusted and "clean" in dataset.entry:
            yield ("datasets", "train", index, "clean"), "a trusted set is not filtered"


def _unknown_training_set(config: Config, key: str) -> str | None:
    training_sets = config.sets("train")
    if any(config.is_named(dataset, key) for dataset in training_sets):
        return None
    return unknown("training set", key, [dataset.name for dataset in training_sets])


def _teacher(config: Config) -> Iterator[Problem]:
    teacher = config.values["teacher"]
    for recipe in presets.recipes(teacher):
        if (shape := recipe["shape"]) and shape["width"] % (2 * shape["heads"]):
            sizes = f"width {shape['width']} with {shape['heads']} heads"
            yield ("teacher",), f"{sizes}: the width must be a multiple of twice the heads"
            break
    if "decay-share" in teacher and recipe["schedule"] != "linear":
        yield ("teacher", "decay-share"), f"the schedule is {recipe['schedule']}, not linear"
    if recipe["schedule"] == "inverse-sqrt" and not recipe["warmup-share"]:
        yield ("teacher", "warmup-share"), "inverse-sqrt falls from the warm-up's end, so needs one"


def _start(config: Config) -> Iterator[Problem]:
    teacher, has_data = config.values["teacher"], bool(config.sets("train"))
    if not config.start:
        if not has_data:
            yield ("datasets", "train"), "there is no training data, so nothing can be trained"
        if teacher.get("epochs") == 0:
            yield ("teacher", "epochs"), "only a pretrained model can be used as it is"
        return
    for key in sorted(teacher.keys() & {*presets.SHAPE_KEYS, "init-scale"}):
        yield ("teacher", key), "the pretrained model decides this"
    if not has_data and not config.sets("test"):
        yield ("datasets", "test"), "needs a set, as there is no training data to hold one out from"
    if not has_data and teacher.get("epochs"):
        yield ("teacher", "epochs"), "there is no training data"
    if config.family == "huggingface":
        if teacher["engine"] == "marian":
            yield ("teacher", "engine"), "Marian cannot train a Hugging Face model"
        if config.values["marian-args"]["decoding-teacher"]:
            yield ("marian-args", "decoding-teacher"), "Marian cannot run a Hugging Face model"
        if "marian" in config.values["export"].get("formats", []):
            yield ("export", "formats"), "a Hugging Face model has no Marian form"


def _unused_by_start(config: Config) -> Iterator[Problem]:
    teacher, experiment = config.values["teacher"], config.values["experiment"]
    for key in ("spm-vocab-size", "spm-vocab-split"):
        if experiment.get(key) and key in config.document.data["experiment"]:
            yield ("experiment", key), "the pretrained model brings its own vocabulary"
    if not config.trains:
        keys = {*presets.RECIPE_KEYS, "augment"} - {"epochs", *presets.SHAPE_KEYS}
        unused = [("teacher", key) for key in sorted(keys) if teacher.get(key, {}) != {}]
        unused += [("experiment", "teacher-ensemble")] * (experiment["teacher-ensemble"] > 1)
        yield from ((path, "the model is used as it is, and not trained") for path in unused)


def _marian(config: Config) -> Iterator[Problem]:
    teacher, sections = config.values["teacher"], config.values["marian-args"]
    if teacher["engine"] == "marian":
        for key, value in presets.MARIAN_FIXES.items():
            if teacher.get(key, value) != value:
                yield ("teacher", key), f"Marian has only {value}"
        for key in sorted(teacher.keys() & {"max-hours", "init-scale", "precision"}):
            yield ("teacher", key), "only the torch engine has this"
    if sections["decoding-teacher"] and config.values["decoding"]["int8"]:
        yield ("decoding", "int8"), "for CTranslate2, but with decoding-teacher Marian decodes"
    for section in ("training-teacher", "decoding-teacher"):
        for name in sections[section]:
            if not re.fullmatch("[a-z][a-z0-9-]+", name):
                yield ("marian-args", section, name), "give a long option, without its dashes"
            elif name in _MARIAN_OPTIONS_OF_OURS:
                yield ("marian-args", section, name), "mtgraph sets this option itself"


def _rl(config: Config) -> Iterator[Problem]:
    written = config.document.data.get("rl") or {}
    return rl.problems(config.values.get("rl"), config.rewards, written, config.datasets)


def _cache(config: Config) -> Iterator[Problem]:
    if locations.has_credentials(config.values.get("cache", {}).get("location", "")):
        yield ("cache", "location"), "must hold no credentials; they come from the environment"


def _reuse(config: Config) -> Iterator[Problem]:
    if config.start_stage and not config.values["previous-group-ids"]:
        yield ("start-stage",), "needs previous-group-ids, to take the earlier tasks from"
    if {"start-stage", "start-task-prefix"} <= config.values.keys():
        yield ("start-task-prefix",), "another name for start-stage; give one of them"
