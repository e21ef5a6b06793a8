"""Adds to the finished task definitions what Taskgraph's `task` transform has no key for.

Taskgraph loads this module only for a graph that runs on Taskcluster, so the checks of such a
graph are registered here.
"""

import voluptuous as vol
from taskgraph.morph import register_morph
from taskgraph.optimize.base import registry
from taskgraph.transforms.base import TransformConfig
from taskgraph.util.verify import verifications

from mtgraph_taskgraph import cached_results, deadline, lost_artifacts
from mtgraph_taskgraph.transforms.base import Descriptions, kind_of, validated


def complete(config: TransformConfig, tasks: Descriptions) -> Descriptions:
    # Taskgraph's own link holds the absolute path of the clone.
    source = config.params.file_url(f"taskcluster/kinds/{config.kind}/kind.yml", pretty=True)
    for task in tasks:
        definition = task["task"]
        definition["metadata"]["source"] = source
        _check_out_by_commit(definition["payload"].get("env", {}))
        if order := definition["extra"].get("mtgraph"):
            definition["tags"]["kind"] = kind_of(task)
            definition["dependencies"] = list(config.params.get("wait_for_tasks", []))
        if (order and order["gpus"]) or task["attributes"].get("needs-gpu"):
            # A container's 64 MB of /dev/shm are too few for torch.
            definition["payload"]["capabilities"] = {"devices": {"hostSharedMemory": True}}
            definition["scopes"].append("docker-worker:capability:device:hostSharedMemory")
        yield task


def _check_out_by_commit(environment: dict[str, str]) -> None:
    """Given a branch, run-task fetches only that, and fails once it is rebased or deleted."""
    for name in [name for name in environment if name.endswith("_HEAD_REF")]:
        del environment[name]


transforms = validated(complete, {vol.Required("task"): dict})

registry["index-search"] = lost_artifacts.CheckedIndexSearch()
verifications.add("optimized_task_graph")(deadline.verify)
register_morph(cached_results.announce)
