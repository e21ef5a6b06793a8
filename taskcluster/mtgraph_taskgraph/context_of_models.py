"""The part of the context that tells which models there are, and what makes and reads them."""

from dataclasses import asdict

from mtgraph.config import presets, registry
from mtgraph.config.validated import Config
from mtgraph.plan.addresses import Start
from mtgraph_taskgraph.placeholders import Context

_SPLIT_VOCABULARIES = ["vocab.src.spm", "vocab.trg.spm"]


def of(config: Config, pair: str) -> Context:
    family = registry.FAMILIES[config.family]
    formats = config.values["export"].get("formats", family.formats)
    starts = {"": config.start, "-baseline": config.evaluation.baseline}
    return {
        "family": asdict(family),
        "start": bool(config.start),
        "pretrained-models": [
            _fetching(start, suffix) for suffix, start in starts.items() if start
        ],
        "export": config.values["export"] | {"formats": sorted(set(formats))},
        **_training(config, family),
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
        "max-tokens": presets.recipes(teacher)[0]["max-tokens"],
        "tokenizer": "mtgraph.models.tokenizers."
        + ("vocabulary" if config.family == "native" else config.family),
        "best-model": registry.CRITERIA[experiment["best-model"]],
        "weights": None if set(weights) <= {1} else weights,
        "augment": {name: share for name, share in teacher["augment"].items() if share},
        "vocab-files": [] if config.start else vocabularies,
        "engine": {"modules": modules, "toolchains": [teacher["marian-toolchain"]] * by_marian},
    }


def _fetching(start: Start, suffix: str) -> Context:
    files = {name: str(path) for name, path in start.files.items()}
    family = asdict(registry.FAMILIES[start.family])
    found = {"suffix": suffix, "settings": start.settings, "files": files, "family": family}
    return found | {"is-remote": not files}


def _decoder(config: Config, family: str) -> Context:
    by_marian = family == "native" and bool(config.values["marian-args"]["decoding-teacher"])
    return {
        "module": registry.MARIAN_DECODER if by_marian else registry.FAMILIES[family].decoder,
        "toolchains": [config.values["teacher"]["marian-toolchain"]] * by_marian,
        "gpus": "one" if by_marian else "none",
        "image": registry.FAMILIES[family].image,
    }


def _models(config: Config, pair: str) -> Context:
    def model(kind: str, slug: str, suffix: str = "", family: str = config.family) -> Context:
        names = {"name": kind + suffix, "slug": slug + suffix, "task": f"{kind}-{pair}{suffix}"}
        role = "baseline" if suffix == "-baseline" else {"rl": "tuned"}.get(slug, slug)
        return names | {"role": role, "decoder": _decoder(config, family)}

    experiment = config.values["experiment"]
    augments = any(config.values["teacher"]["augment"].values())
    # The first teacher is the same task however many follow it.
    teachers = [
        model("train-teacher", "teacher", suffix)
        | {"suffix": suffix, "seed": experiment["seed"] + n}
        | {"tokens-suffix": suffix if augments else ""}
        for n in range(experiment["teacher-ensemble"] if config.trains else 0)
        for suffix in [f"-{n + 1}" if n else ""]
    ]
    models = [model("pretrained", "pretrained")] * bool(config.start) + teachers
    ensemble = [teacher["name"] for teacher in teachers] if len(teachers) > 1 else []
    supervised = f"choose-teacher-{pair}" if ensemble else models[-1]["task"]

    tunes = "rl" in config.values
    if tunes:
        models.append(model("rl-finetune", "rl"))
    final = models[-1]["task"] if tunes else supervised
    if baseline := config.evaluation.baseline:
        models.insert(0, model("pretrained", "pretrained", "-baseline", baseline.family))
    return {
        "models": models,
        "model-names": [model["name"] for model in models],
        "reported-models": [
            {"name": model["name"], "role": model["role"], "is-reversed": False} for model in models
        ],
        "candidates": [model["name"] for model in models if model["role"] != "baseline"],
        "teachers": teachers,
        "token-sets": teachers if augments else [t | {"seed": None} for t in teachers[:1]],
        "ensemble": ensemble,
        "supervised-task": supervised,
        "final-task": final,
    }
