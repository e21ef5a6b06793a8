"""The part of the context for reinforcement learning and its rewards."""

from mtgraph.config import registry, rl
from mtgraph.config.sections.rl import DEFAULT_STEPS
from mtgraph.config.validated import Config
from mtgraph_taskgraph.placeholders import Context

_OPTIONAL = dict.fromkeys(["steps", "epochs", "batch-size", "learning-rate", "kl-target"])


def of(config: Config, pair: str) -> Context:
    encoder = config.rewards.encoder
    encoder_task = f"metric-model-{encoder.slug}" if encoder else None
    return {
        "rl": _tuning(config, pair, encoder_task) if "rl" in config.values else None,
        "encoder-task": encoder_task,
        "held-out-preferences": [d.entry["held-out"] for d in config.sets("preferences")],
    }


def _tuning(config: Config, pair: str, encoder_task: str | None) -> Context:
    section, rewards = config.values["rl"], config.rewards
    tuning = _OPTIONAL | {k: v for k, v in section.items() if k not in rl.KEYS_OF_REWARDS}
    if not tuning["epochs"]:
        tuning["steps"] = tuning["steps"] or DEFAULT_STEPS
    supplies = {
        "comet": (rewards.comet and f"metric-model-{rewards.comet.slug}", "judge"),
        "embedding": (encoder_task, "judge"),
        "learned": (f"reward-model-{pair}", "ranker"),
    }
    code = rewards.function.files if rewards.function else {}
    modules = {name: registry.REWARDS[name].module for name in rewards.weights}
    return {
        "tuning": tuning | {"reward": rewards.weights},
        "modules": modules | {"network": registry.FAMILIES[config.family].network},
        "toolchains": ["comet"] if rewards.comet else [],
        "function": rewards.function and rewards.function.name,
        "files": {f"function/{name}": str(path) for name, path in code.items()},
        "prompts-task": f"{'prompts' if config.sets('prompts') else 'merge'}-{pair}",
        "supplies": [
            {"task": task, "files": {name: output}}
            for name, (task, output) in supplies.items()
            if name in rewards.weights
        ],
    }
