"""Adds to the finished task definitions what Taskgraph's `task` transform has no key for."""

import voluptuous as vol
from taskgraph.transforms.base import TransformConfig

from mtgraph_taskgraph.transforms.base import Descriptions, validated


def complete(config: TransformConfig, tasks: Descriptions) -> Descriptions:
    # Taskgraph's own link holds the absolute path of the clone.
    source = config.params.file_url(f"taskcluster/kinds/{config.kind}/kind.yml", pretty=True)
    for task in tasks:
        definition = task["task"]
        definition["metadata"]["source"] = source
        if order := definition["extra"].get("mtgraph"):
            definition["dependencies"] = list(config.params.get("wait_for_tasks", []))
        if (order and order["gpus"]) or task["attributes"].get("needs-gpu"):
            # A container's 64 MB of /dev/shm are too few for torch.
            definition["payload"]["capabilities"] = {"devices": {"hostSharedMemory": True}}
            definition["scopes"].append("docker-worker:capability:device:hostSharedMemory")
        yield task


transforms = validated(complete, {vol.Required("task"): dict})
