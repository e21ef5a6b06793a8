"""Gives each kind a group in Treeherder, and each of its tasks a symbol in it."""

import voluptuous as vol
from taskgraph.transforms.base import TransformConfig

from mtgraph import digest
from mtgraph_taskgraph.transforms.base import Descriptions, validated

_LONGEST = 25
_HASH_DIGITS = 6


def add_symbol(config: TransformConfig, tasks: Descriptions) -> Descriptions:
    group = _shortened(config.kind)
    config.graph_config["treeherder"]["group-names"][group] = config.config["title"]
    for task in tasks:
        symbol = f"{group}({_shortened(task['name'])})"
        task["treeherder"] = {
            "symbol": symbol,
            "platform": "pipeline/opt",
            "kind": "build",
            "tier": 1,
        }
        yield task


def _shortened(name: str) -> str:
    if len(name) <= _LONGEST:
        return name
    return f"{name[: _LONGEST - _HASH_DIGITS - 1]}~{digest.of_value(name)[:_HASH_DIGITS]}"


transforms = validated(add_symbol, {vol.Required("name"): str})
