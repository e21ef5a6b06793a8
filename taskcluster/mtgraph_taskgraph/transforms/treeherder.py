"""Gives each kind a group in Treeherder, and each of its tasks a symbol in it."""

import voluptuous as vol
from taskgraph.transforms.base import TransformConfig

from mtgraph import digest
from mtgraph_taskgraph.transforms.base import Descriptions, kind_of, validated

_LONGEST_SYMBOL = 25
_HASH_DIGITS = 6


def add_symbol(config: TransformConfig, tasks: Descriptions) -> Descriptions:
    for task in tasks:
        group = shortened(kind_of(task), _LONGEST_SYMBOL)
        config.graph_config["treeherder"]["group-names"].setdefault(group, config.config["title"])
        symbol = f"{group}({shortened(task['name'], _LONGEST_SYMBOL)})"
        task["treeherder"] = {
            "symbol": symbol,
            "platform": "pipeline/opt",
            "kind": "build",
            "tier": 1,
        }
        yield task


def shortened(name: str, longest: int) -> str:
    """Cut a name to a length, and keep it distinct from others with a hash."""
    if len(name) <= longest:
        return name
    return f"{name[: longest - _HASH_DIGITS - 1]}~{digest.of_value(name)[:_HASH_DIGITS]}"


transforms = validated(add_symbol, {vol.Required("name"): str})
