"""What every kind's tasks may do and how long they are kept, by who asked for them.

This shapes the graph. What enforces it are the roles that `mtgraph deployment` prints.
"""

import voluptuous as vol
from taskgraph.transforms.base import TransformConfig

from mtgraph.config.stages import TOOL_KINDS
from mtgraph_taskgraph.parameters import is_untrusted
from mtgraph_taskgraph.transforms.base import Description, Descriptions, validated


def apply_trust(config: TransformConfig, tasks: Descriptions) -> Descriptions:
    for task in tasks:
        if config.kind in TOOL_KINDS:
            level = "3" if config.params["level"] == "3" else "1"
            task["expires-after"] = config.graph_config["tools-expire-after"][level]
        elif is_untrusted(config.params):
            # Taskgraph would keep the tasks of any level but 1 for a year.
            task.setdefault("expires-after", config.graph_config["task-expires-after"])
        task.setdefault("attributes", {})["retrigger"] = True
        task.setdefault("tags", {})["retrigger"] = "true"
        yield _confined(task) if is_untrusted(config.params) else task


def _confined(task: Description) -> Description:
    task.pop("index", None)
    return task | {
        "worker-type": "untrusted-images" if task["worker-type"] == "images" else "untrusted-cpu",
        "routes": [route for route in task.get("routes", []) if not route.startswith("index.")],
        "scopes": [],
    }


transforms = validated(apply_trust, {vol.Required("worker-type"): str})
