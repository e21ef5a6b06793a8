"""Fills the placeholders of each task, and fails on one that is unknown."""

import voluptuous as vol
from taskgraph.transforms.base import TransformConfig

from mtgraph_taskgraph.placeholders import PlaceholderError, fill
from mtgraph_taskgraph.transforms.base import Description, Descriptions, validated

_SCHEMA = {vol.Required("scope"): dict, vol.Required("inputs"): list}


def substitute(config: TransformConfig, tasks: Descriptions) -> Descriptions:
    for task in tasks:
        try:
            inputs = [_filled(input_) for input_ in task.pop("inputs")]
            yield _filled(task) | {"inputs": inputs}
        except PlaceholderError as error:
            raise PlaceholderError(f"{config.path}/kind.yml: {error}") from None


def _filled(description: Description) -> Description:
    scope = description.pop("scope")
    filled: Description = fill(description, scope)
    return filled


transforms = validated(substitute, _SCHEMA)
