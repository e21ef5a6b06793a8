"""The loaders of all the kinds. They supply the transforms that the kinds share."""

from typing import Any

from taskgraph.loader.transform import loader as load_kind_yml
from taskgraph.parameters import Parameters
from taskgraph.task import Task

from mtgraph_taskgraph.transforms.base import Descriptions

_OURS = "mtgraph_taskgraph.transforms"
_DESCRIBE_STEP = [
    f"{_OURS}.{name}" for name in ("fan_out", "substitute", "bind", "order", "sweep", "digest")
]
_DEFINE_TASK = [f"{_OURS}.trust", "taskgraph.transforms.task", f"{_OURS}.definition"]
_PLACE_STEP = {
    "local": [f"{_OURS}.local"],
    "taskcluster": [
        f"{_OURS}.treeherder",
        f"{_OURS}.worker",
        "taskgraph.transforms.run",
        f"{_OURS}.cache",
        f"{_OURS}.reuse",
        f"{_OURS}.chain",
        *_DEFINE_TASK,
    ],
}


def steps(
    kind: str, path: str, config: dict[str, Any], params: Parameters, loaded_tasks: list[Task]
) -> Descriptions:
    """Load a kind that runs the step that it names, anywhere.

    Taskgraph allows no cycle among kinds, yet a model's tokens can come from an earlier model. So a
    kind with `also-reads-from` describes the kinds of that loop with its own, to learn their
    digests. Their tasks are dropped again by the `digest` transform.
    """
    config["transforms"] = _DESCRIBE_STEP + _PLACE_STEP[params["runs_on"]]
    loop = [(each.name, each.path, each.config) for each in config["loop"]]
    return (
        {"shown-as": name, **task, "step": own["step"], "is-borrowed": name != kind}
        for name, folder, own in [(kind, path, config), *loop]
        for task in load_kind_yml(name, folder, own, params, loaded_tasks, False)
    )


def taskcluster_only(
    kind: str, path: str, config: dict[str, Any], params: Parameters, loaded_tasks: list[Task]
) -> Descriptions:
    """For an ordinary Taskgraph kind, which other runners have no use for."""
    if params["runs_on"] != "taskcluster":
        config["transforms"] = []
        return iter([])
    config["transforms"] += _DEFINE_TASK
    tasks: Descriptions = load_kind_yml(kind, path, config, params, loaded_tasks, False)
    return tasks
