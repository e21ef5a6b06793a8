"""The part of the context that tells which models there are, and what makes and reads them."""

from dataclasses import asdict
from typing import Any

from mtgraph.config import presets, registry
from mtgraph.config.validated import Config

Context = dict[str, Any]

_SPLIT_VOCABULARIES = ["vocab.src.spm", "vocab.trg.spm"]


def of(config: Config, pair: str) -> Context:
    family, start = registry.FAMILIES[config.family], config.start
    formats = config.values["export"].get("formats", family.formats)
    return {
        "family": asdict(family),
        "start": start
        and {"settings": start.settings, "files": {k: str(v) for k, v in start.files.items()}},
        "export": config.values["export"] | {"formats": sorted(set(formats))},
        **_training(config, family),
        **_decoding(config, family),
        **_models(config, pair),
    }


def _training(config: Config, family: registry.Family) -> Context:
    teacher, experiment = config.values["teacher"], config.values["experiment"]
    by_marian = teacher["engine"] == "marian"
    modules = {"engine": registry.ENGINES[teacher["engine"]]}
    if config.start and not by_marian:
        modules["network"] = family.network
    weights = [dataset.entry["weight"] for dataset in config.sets("train")]
    vocabularies = _SPLIT_VOCABULARIES if experiment["spm-vocab-split"] else ["vocab.spm"]
    return {
        "recipes": presets.recipes(teacher),
        "best-model": registry.CRITERIA[experiment["best-model"]],
        "weights": None if set(weights) <= {1} else weights,
        "augment": {name: share for name, share in teacher["augment"].items() if share},
        "vocab-files": [] if config.start else vocabularies,
        "engine": {"modules": modules, "toolchains": [teacher["marian-toolchain"]] * by_marian},
    }


def _decoding(config: Config, family: registry.Family) -> Context:
    by_marian = bool(config.values["marian-args"]["decoding-teacher"])
    decoder = {
        "module": registry.MARIAN_DECODER if by_marian else family.decoder,
        "toolchains": [config.values["teacher"]["marian-toolchain"]] * by_marian,
        "gpus": "one" if by_marian else "none",
    }
    return {"decoder": decoder}


def _models(config: Config, pair: str) -> Context:
    def model(kind: str, slug: str, suffix: str = "") -> Context:
        return {"name": kind + suffix, "slug": slug + suffix, "task": f"{kind}-{pair}{suffix}"}

    experiment = config.values["experiment"]
    # The first teacher is the same task however many follow it.
    teachers = [
        model("train-teacher", "teacher", suffix)
        | {"suffix": suffix, "seed": experiment["seed"] + n}
        for n in range(experiment["teacher-ensemble"] if config.trains else 0)
        for suffix in [f"-{n + 1}" if n else ""]
    ]
    models = [model("pretrained", "pretrained")] * bool(config.start) + teachers
    ensemble = [teacher["name"] for teacher in teachers] if len(teachers) > 1 else []
    supervised = f"choose-teacher-{pair}" if ensemble else models[-1]["task"]

    tunes = "rl" in config.values
    if tunes:
        models.append(model("rl-finetune", "rl"))
    return {
        "models": models,
        "model-names": [model["name"] for model in models],
        "teachers": teachers,
        "ensemble": ensemble,
        "supervised-task": supervised,
        "final-task": models[-1]["task"] if tunes else supervised,
    }
