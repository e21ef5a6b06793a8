"""What the `rl` section names outside itself, and what can be wrong with it as a whole."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mtgraph.config import judges, registry
from mtgraph.config.reading.document import Document, Problem
from mtgraph.plan.datasets import Dataset

_ONLY_PPO = ("gamma", "gae-lambda", "value-clip-range", "value-coefficient")
KEYS_OF_REWARDS = {
    "comet-model": ["comet"],
    "encoder": ["embedding", "learned"],
    "function": ["function"],
}


@dataclass(frozen=True)
class Rewards:
    weights: dict[str, float]  # those above 0
    comet: judges.Model | None
    encoder: judges.Model | None
    function: judges.Function | None


def rewards(rl: Mapping[str, Any], base: Path, written: Document) -> Rewards:
    weights = {name: weight for name, weight in rl.get("reward", {}).items() if weight}

    def resolved(key: str, default: str, resolve: Any, *arguments: object) -> Any:
        if not weights.keys() & KEYS_OF_REWARDS[key]:
            return None
        with written.reading("rl", key):
            return resolve(rl.get(key, default), base, *arguments)

    return Rewards(
        weights,
        comet=resolved("comet-model", registry.COMET_MODEL, judges.model, True),
        encoder=resolved("encoder", registry.ENCODER, judges.model),
        function=resolved("function", "", judges.function),
    )


def problems(
    rl: Mapping[str, Any] | None,
    found: Rewards,
    written: Mapping[str, Any],
    datasets: list[Dataset],
) -> Iterator[Problem]:
    """`written` is the section without its defaults."""
    roles = {dataset.role for dataset in datasets}
    used = set(found.weights)
    if "preferences" in roles and "learned" not in used:
        yield ("datasets", "preferences"), "only the `learned` reward reads these"
    if rl is None:
        if "prompts" in roles:
            yield ("datasets", "prompts"), "only an `rl` section reads these"
        return

    if not used:
        yield ("rl", "reward"), "at least one reward needs a weight above 0"
    if "learned" in used and "preferences" not in roles:
        yield ("rl", "reward", "learned"), "needs datasets.preferences to learn from"
    if any(dataset.format == "monolingual" for dataset in datasets):
        for name in sorted(used):
            if registry.REWARDS[name].needs_references:
                yield ("rl", "reward"), f"{name} needs references, and some prompts have none"
    if "train" not in roles and not {"prompts", "devtest"} <= roles:
        yield ("rl",), "without datasets.train, this needs datasets.prompts and datasets.devtest"
    if {"steps", "epochs"} <= written.keys():
        yield ("rl", "epochs"), "give steps or epochs, not both"
    if len(rl["betas"]) != 2:
        yield ("rl", "betas"), "expected two numbers"
    if rl["algorithm"] == "grpo" and rl["samples"] < 2:
        yield ("rl", "samples"), "GRPO compares a prompt's rollouts, so it needs two or more"
    if rl["search"] == "beam" and rl["samples"] > rl["beam-size"]:
        yield ("rl", "samples"), f"a beam of {rl['beam-size']} cannot give {rl['samples']}"

    unused = {
        k: f"only the {' or '.join(names)} reward reads this"
        for k, names in KEYS_OF_REWARDS.items()
        if used.isdisjoint(names)
    }
    unused |= dict.fromkeys(_ONLY_PPO if rl["algorithm"] != "ppo" else (), "only PPO reads this")
    unused |= {"chrf-beta": "only the chrf reward reads this"} if "chrf" not in used else {}
    unused |= {"kl-horizon": "needs kl-target"} if "kl-target" not in rl else {}
    yield from ((("rl", key), why) for key, why in unused.items() if key in written)
