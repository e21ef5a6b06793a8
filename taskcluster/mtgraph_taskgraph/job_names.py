"""Gives each task the name and the route by which Treeherder knows it.

Treeherder shows a push's tasks together with those of the trainings that were started from it,
and its Retrigger button sends nothing but a task's name. So the name of a training's task ends
in the start of its group's id. Its plain label stays in `tags.label`.
"""

from taskgraph.config import GraphConfig
from taskgraph.morph import register_morph
from taskgraph.parameters import Parameters
from taskgraph.task import Task
from taskgraph.taskgraph import TaskGraph

from mtgraph_taskgraph.transforms.treeherder import shortened

_LONGEST_NAME = 139  # Treeherder cuts off the rest
_GROUP_CHARACTERS = 8
_ROUTE = "tc-treeherder.v2"


def name_for_treeherder(task: Task, parameters: Parameters) -> Task:
    """Set the name and the route in the task's definition, and return the task."""
    definition = task.task
    if "treeherder" not in definition.get("extra", {}):
        return task
    group = parameters.get("action_group")
    suffix = f" ({group[:_GROUP_CHARACTERS]})" if group else ""
    definition["metadata"]["name"] = shortened(task.label, _LONGEST_NAME - len(suffix)) + suffix

    # For a pull request Taskgraph puts the repository's own name here, and a dot in that name
    # would shift the route's fields.
    project = parameters["project"]
    if parameters["tasks_for"].startswith("github-pull-request"):
        project += "-pr"
    ours = f"{_ROUTE}.{project}.{parameters['head_rev']}.{parameters['pushlog_id']}"
    definition["routes"] = [
        ours if route.startswith(_ROUTE) else route for route in definition["routes"]
    ]
    return task


def _name_all(
    graph: TaskGraph, task_ids: dict[str, str], parameters: Parameters, _: GraphConfig
) -> tuple[TaskGraph, dict[str, str]]:
    for task in graph.tasks.values():
        name_for_treeherder(task, parameters)
    return graph, task_ids


register_morph(_name_all)
