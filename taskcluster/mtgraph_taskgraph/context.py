"""What a `kind.yml` can refer to: `{placeholders}`, and the lists that `for-each` walks.

The config's own sections are there under their names. The rest is derived from them here, so
that the kinds need no logic.
"""

from collections.abc import Mapping
from typing import Any

from mtgraph.config import presets, registry
from mtgraph.config.datasets import Dataset
from mtgraph.config.load import Config
from mtgraph_taskgraph.parameters import training_config

Context = dict[str, Any]

HELD_OUT = "held-out"


def of_parameters(parameters: Mapping[str, Any]) -> Context:
    config = training_config(parameters)
    experiment = config.values["experiment"]
    pair = f"{experiment['src']}-{experiment['trg']}"
    return {
        **config.values,
        "src": experiment["src"],
        "trg": experiment["trg"],
        "pair": pair,
        "seed": experiment["seed"],
        "vocab-size": experiment.get("spm-vocab-size"),
        "scorer": registry.SCORERS[experiment["bicleaner"]["scorer"]],
        "recipes": presets.recipes(config.values["teacher"]),
        **_data(config),
        **_models(config, pair),
    }


def _data(config: Config) -> Context:
    experiment = config.values["experiment"]
    held_out = None
    if not (config.sets("devtest") and config.sets("test")):
        held_out = experiment["held-out"] | {"seed": experiment["seed"]}

    train, devtest, test = (
        [_dataset(dataset, index) for index, dataset in enumerate(config.sets(role))]
        for role in ("train", "devtest", "test")
    )
    any_trusted = any(dataset.trusted for dataset in config.sets("train"))
    train_on = experiment["bicleaner"]["train-on"]
    for item, dataset in zip(train, config.sets("train"), strict=True):
        item["rules"] = None if dataset.trusted else experiment["clean"]
        item["threshold"] = config.threshold(dataset)
        item["teaches-scorer"] = not train_on or any(config.is_named(dataset, k) for k in train_on)
        item["candidates"] = None
        if held_out and dataset.trusted == any_trusted:
            item["candidates"] = {key: held_out[key] for key in ("seed", "max-pairs")}

    return {
        "all-sets": train + devtest + test,
        "training-sets": train,
        "training-set-names": [item["name"] for item in train],
        "given-devtest-sets": devtest,
        "given-test-sets": test,
        "test-sets": test or [{"name": HELD_OUT, "slug": HELD_OUT, "index": 0}],
        "held-out": held_out,
        "any-set-is-scored": any(item["threshold"] for item in train),
    }


def _dataset(dataset: Dataset, index: int) -> Context:
    return {
        "index": index,
        "name": dataset.name,
        "slug": dataset.slug,
        "provider": dataset.provider,
        "importer": registry.IMPORTERS[dataset.provider],
        "address": dataset.address,
        "files": {name: str(path) for name, path in dataset.files.items()},
        "limit": dataset.limit,
        "sha256": dataset.sha256,
    }


def _models(config: Config, pair: str) -> Context:
    models = [{"name": "train-teacher", "slug": "teacher", "task": f"train-teacher-{pair}"}]
    tuning, rewards = config.values.get("rl"), {}
    if tuning:
        weights = {name: weight for name, weight in tuning["reward"].items() if weight}
        tuning = tuning | {"reward": weights}
        rewards = {name: registry.REWARDS[name] for name in weights}
        models.append({"name": "rl-finetune", "slug": "rl", "task": f"rl-finetune-{pair}"})
    return {
        "models": models,
        "model-names": [model["name"] for model in models],
        "rl": tuning,
        "rewards": rewards,
    }
