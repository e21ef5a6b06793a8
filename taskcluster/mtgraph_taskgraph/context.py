"""What a `kind.yml` can refer to: `{placeholders}`, and the lists that `for-each` walks.

The config's own sections are there under their names. The rest is derived from them here, so
that the kinds need no logic.
"""

import sysconfig
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from mtgraph.config import judges, registry, toolchains
from mtgraph.config.validated import Config
from mtgraph.plan.datasets import ROLES, Dataset
from mtgraph_taskgraph import context_of_evaluation, context_of_models, context_of_rl
from mtgraph_taskgraph.parameters import training_config
from mtgraph_taskgraph.placeholders import Context

_HELD_OUT = "held-out"
_WORKERS_PLATFORM = "linux-x86_64"


def of_parameters(parameters: Mapping[str, Any]) -> Context:
    config = training_config(parameters)
    experiment = config.values["experiment"]
    pair = f"{experiment['src']}-{experiment['trg']}"
    platform = sysconfig.get_platform() if parameters["runs_on"] == "local" else _WORKERS_PLATFORM
    data, models = _data(config), context_of_models.of(config, pair)
    every_toolchain = toolchains.with_needs(toolchains.known())
    judges_by_slug = {model.slug: model for model in config.judges.values()}
    # Level 3 is the main branch, where no pull request runs.
    may_publish = parameters["runs_on"] == "local" or parameters["level"] == "3"
    return {
        **config.values,
        "src": experiment["src"],
        "trg": experiment["trg"],
        "pair": pair,
        "seed": experiment["seed"],
        "vocab-size": experiment.get("spm-vocab-size"),
        "loader-workers": config.values["resources"].get("loader-workers"),
        "known-toolchains": [_toolchain(name, platform) for name in every_toolchain],
        "max-pairs": experiment.get("corpus-max-sentences"),
        "max-devtest-pairs": experiment.get("dev-max-sentences"),
        **data,
        **_scoring(config, data["training-sets"]),
        **models,
        **context_of_evaluation.of(config, data["test-sets"], models["model-names"], may_publish),
        **context_of_rl.of(config, pair),
        "reused": [
            {"label": label, "origin": reused["origin"], "despite": reused.get("despite", [])}
            for label, reused in parameters.get("reused_tasks", {}).items()
        ],
        "judges": [_judge(model) for model in judges_by_slug.values()],
    }


def _judge(model: judges.Model) -> Context:
    return {
        "slug": model.slug,
        "settings": model.settings,
        "is-remote": not model.path,
        "files": {"judge": str(model.path)} if model.path else {},
    }


def _toolchain(name: str, platform: str) -> Context:
    described, recipe = toolchains.known()[name], toolchains.file_of(name, "recipe.sh")
    return {
        "name": name,
        "description": described.description,
        "needs": described.needs,
        "source": msgspec.to_builtins(described.source),
        "recipe": {recipe.name: str(recipe)} if recipe else {},
        "settings": {
            "name": name,
            "platform": platform,
            "requirements": toolchains.requirements(name),
            "resolve": described.resolve,
            "environment": described.environment,
        },
    }


def _data(config: Config) -> Context:
    experiment = config.values["experiment"]
    seed, held_out = experiment["seed"], None
    if config.sets("train") and not (config.sets("devtest") and config.sets("test")):
        held_out = experiment["held-out"]

    train, devtest, test, prompts, preferences = (
        [_dataset(dataset, index, seed) for index, dataset in enumerate(config.sets(role))]
        for role in ROLES
    )
    any_trusted = any(dataset.trusted for dataset in config.sets("train"))
    train_on = experiment["bicleaner"]["train-on"]
    for item, dataset in zip(train, config.sets("train"), strict=True):
        rules = experiment["clean"] | dataset.entry.get("clean", {})
        item["rules"] = None if dataset.trusted else rules
        item["threshold"] = config.threshold(dataset)
        item["min-fluency"] = 0.0 if dataset.trusted else experiment["bicleaner"]["min-fluency"]
        item["teaches-scorer"] = not train_on or any(config.is_named(dataset, k) for k in train_on)
        item["candidates"] = None
        if held_out and dataset.trusted == any_trusted:
            item["candidates"] = {"seed": seed, "max-pairs": held_out["max-pairs"]}

    given = zip(test, config.sets("test"), strict=True)
    measured = [item | _measuring(dataset.entry, dataset.references) for item, dataset in given]
    measured = measured or [{"name": _HELD_OUT, "slug": _HELD_OUT, "index": 0} | _measuring({}, [])]
    reserved = ["devtest", *(f"test-{index}" for index in range(len(measured)))]
    return {
        "all-sets": train + devtest + test + prompts + preferences,
        "prompt-sets": prompts,
        "preference-sets": preferences,
        "reserved-sets": [{"index": index, "name": name} for index, name in enumerate(reserved)],
        "training-sets": train,
        "training-set-names": [item["name"] for item in train],
        "given-devtest-sets": devtest,
        "given-test-sets": test,
        "test-sets": measured,
        "test-set-names": [item["name"] for item in measured],
        "data-kinds": ["dataset", "clean", "bicleaner"],
        "held-out": held_out,
    }


def _measuring(entry: Mapping[str, Any], references: list[Path]) -> Context:
    return {
        "references": {f"references/{index:03}": str(p) for index, p in enumerate(references)},
        "references-limit": entry.get("limit") if references else None,
        "floors": entry.get("floors", {}),
        "ceilings": entry.get("ceilings", {}),
    }


def _dataset(dataset: Dataset, index: int, seed: int) -> Context:
    modules = {"importer": registry.PROVIDERS[dataset.provider].module}
    if dataset.format:
        modules["format"] = registry.FORMATS[dataset.format].module
    if dataset.modifier:
        modules["modifiers"] = registry.MODIFIERS_MODULE
    limit = dataset.entry.get("limit")
    return {
        "index": index,
        "name": dataset.name,
        "slug": dataset.slug,
        "is-remote": not dataset.files,
        "modules": modules,
        "urls": dataset.urls,
        "reading": dataset.reading,
        "modifier": dataset.modifier and {"name": dataset.modifier, "seed": seed},
        "address": dataset.address,
        "files": {name: str(path) for name, path in dataset.files.items()},
        "limit": limit and limit * (2 if dataset.role == "preferences" else 1),  # each is two pairs
        "sha256": dataset.sha256,
    }


def _scoring(config: Config, train: list[Context]) -> Context:
    """The chosen scorer and the fluency filter go through the same two kinds."""
    experiment = config.values["experiment"]
    bicleaner = experiment["bicleaner"]
    chosen = bicleaner["scorer"]
    candidates = [
        (chosen, registry.SCORERS[chosen], config.scorer_model, "threshold", ""),
        ("fluency", registry.FLUENCY, None, "min-fluency", "fluency-"),
    ]
    scorers, scorings = [], []
    for name, member, model, threshold, prefix in candidates:
        if not (scored := [dataset for dataset in train if dataset[threshold]]):
            continue
        sample = {"seed": experiment["seed"], "size": bicleaner["sample-size"]}
        scorer = {
            "name": name,
            "module": member.module,
            "toolchains": member.toolchains,
            "resources": {"cores": "all", "gpus": "one"} if member.uses_gpu else {},
            "model": model and model.settings,
            "files": {"model": str(model.path)} if model and model.path else {},
            "is-remote": bool(model and not model.path),
            "sample": None if model else sample,
            "teachers": [] if model else [d for d in train if d["teaches-scorer"]],
            "training-toolchains": [] if model else member.toolchains,
        }
        scorers.append(scorer)
        scorings += [{"scorer": scorer, "dataset": d, "slug": prefix + d["slug"]} for d in scored]
    return {"scorers": scorers, "scorings": scorings}
