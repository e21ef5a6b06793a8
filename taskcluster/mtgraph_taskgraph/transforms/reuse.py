"""Lets a task of an earlier run stand in for one of this graph, whatever its digest.

The stand-in's own digest takes the place of the expected one. So its descendants are cached as
what they are, and never as the descendants of a task that was not run.
"""

import logging

import voluptuous as vol
from taskgraph.transforms.base import TransformConfig

from mtgraph.config import stages
from mtgraph_taskgraph import earlier_runs
from mtgraph_taskgraph.parameters import exit_on_usage_error, training_config
from mtgraph_taskgraph.transforms.base import Descriptions, kind_of, validated

logger = logging.getLogger(__name__)

_KEPT = ("step", "pair", "variant", "dataset")


def stand_in(config: TransformConfig, tasks: Descriptions) -> Descriptions:
    start = training_config(config.params).start_stage
    expected = stages.before(start) if start else set()
    for task in tasks:
        label, attributes = task["label"], task["attributes"]
        if reused := config.params.get("reused_tasks", {}).get(label):
            if expected:
                with exit_on_usage_error():
                    earlier_runs.require_same_data(label, attributes["step"], reused["origin"])
            changed = "" if reused["digest"] == attributes["digest"] else ", despite a new digest"
            logger.info(f"reusing {label} from task {reused['origin']}{changed}")
            # Taskgraph replaces no task that has a parent still to run, so this one gets none.
            yield {
                "label": label,
                "description": task["description"],
                "attributes": {key: attributes[key] for key in _KEPT if key in attributes}
                | {"digest": reused["digest"]},
                "treeherder": task["treeherder"],
                "worker-type": "always-optimized",
                "worker": {"implementation": "always-optimized"},
            }
        else:
            if kind_of(task) in expected:
                logger.warning(
                    f"no earlier task stands in for {label}: it runs unless it is cached"
                )
            yield task


transforms = validated(stand_in, {vol.Required("label"): str})
