"""Joins each task's own digest with its parents', giving one that is known before anything runs.

Parents count by what is read from them and under which name, never by their labels. So
swapping two test sets changes the digest, and renaming a file does not.
"""

import voluptuous as vol
from taskgraph.transforms.base import TransformConfig

from mtgraph import digest
from mtgraph_taskgraph.transforms.base import Descriptions, parents_of, validated

_SCHEMA = {
    vol.Required("attributes"): {vol.Required("step"): dict, vol.Required("own-digest"): str}
}


def join_digests(config: TransformConfig, tasks: Descriptions) -> Descriptions:
    # A task may also follow an earlier one of its own kind.
    known = {
        label: t.attributes.get("digest") for label, t in config.kind_dependencies_tasks.items()
    }
    for task in tasks:
        attributes = task["attributes"]
        if missing := [label for label in parents_of(task) if label not in known]:
            raise KeyError(f"{task['label']} reads from {missing[0]}: not in kind-dependencies")
        inputs = {
            name: [known[input_["task"]], input_["path"]]
            for name, input_ in attributes["step"]["inputs"].items()
        }
        attributes["digest"] = digest.of_value([attributes["own-digest"], inputs])
        stand_in = config.params.get("reused_tasks", {}).get(task["label"], attributes)
        known[task["label"]] = stand_in["digest"]
        if not task.pop("is-borrowed"):
            yield task


transforms = validated(join_digests, _SCHEMA)
