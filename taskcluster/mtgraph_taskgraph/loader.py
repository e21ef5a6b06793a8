"""The loader of every kind that runs a step. It supplies the transforms that they all share."""

from typing import Any

from taskgraph.loader.transform import loader as load_kind_yml
from taskgraph.parameters import Parameters
from taskgraph.task import Task

from mtgraph_taskgraph.transforms.base import Descriptions

_DESCRIBE = [
    "mtgraph_taskgraph.transforms.fan_out",
    "mtgraph_taskgraph.transforms.substitute",
    "mtgraph_taskgraph.transforms.bind",
    "mtgraph_taskgraph.transforms.digest",
]
_PLACE = {
    "local": ["mtgraph_taskgraph.transforms.local"],
    "taskcluster": ["mtgraph_taskgraph.transforms.local"],
}


def steps(
    kind: str, path: str, config: dict[str, Any], params: Parameters, loaded_tasks: list[Task]
) -> Descriptions:
    config["transforms"] = _DESCRIBE + _PLACE[params["runs_on"]]
    tasks: Descriptions = load_kind_yml(kind, path, config, params, loaded_tasks, False)
    return tasks
