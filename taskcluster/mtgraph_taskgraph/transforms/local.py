"""Finishes a task for a runner other than Taskcluster, which has no use for a definition."""

import voluptuous as vol
from taskgraph.transforms.base import TransformConfig

from mtgraph_taskgraph.transforms.base import Descriptions, parents_of, validated

_SCHEMA = {vol.Required("label"): str, vol.Required("attributes"): dict}


def without_definition(config: TransformConfig, tasks: Descriptions) -> Descriptions:
    for task in tasks:
        if reused := config.params["reused_tasks"].get(task["label"]):
            task["attributes"]["digest"] = reused["digest"]  # so its descendants' tell the truth
        yield task | {"task": {}, "dependencies": parents_of(task)}


transforms = validated(without_definition, _SCHEMA)
