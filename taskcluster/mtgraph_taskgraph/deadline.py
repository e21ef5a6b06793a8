"""Compares what a graph still has to run with the deadline that all its tasks share."""

import logging
from collections.abc import Callable
from typing import Any

from taskgraph.config import GraphConfig
from taskgraph.task import Task
from taskgraph.taskgraph import TaskGraph
from taskgraph.util.time import value_of

from mtgraph.errors import UsageError
from mtgraph_taskgraph.parameters import exit_on_usage_error

logger = logging.getLogger(__name__)

_SECONDS_PER_HOUR = 3600


def verify(task: Task | None, graph: TaskGraph, graph_config: GraphConfig, **_: Any) -> None:
    """Refuses trainings that are given more time than the deadline leaves them.

    The time limits of other tasks are far above what those usually take, so they cause only a
    warning. Taskgraph calls this for each task, and then once with none.
    """
    if task is not None:
        return
    deadline = value_of(graph_config["task-deadline-after"]).total_seconds() / _SECONDS_PER_HOUR
    trainings = _longest_path(graph, _is_training)
    if _hours(trainings) > deadline:
        kinds = list(dict.fromkeys(task.kind for task in trainings))
        with exit_on_usage_error():
            raise UsageError(
                f"taskcluster.chain gives {' and '.join(kinds)} {_hours(trainings):g} hours, one "
                f"after the other, but a graph's deadline is {deadline:g} hours. Lower it, or run "
                f"with `target-stage: {kinds[0]}` first: a finished training is cached, and no "
                "longer counts."
            )
    if (hours := _hours(_longest_path(graph, lambda _: True))) > deadline:
        logger.warning(
            f"the time limits along this graph add up to {hours:g} hours, and its deadline is "
            f"{deadline:g}. If that passes, trigger it again: finished tasks are cached, and a "
            "training goes on from its checkpoint."
        )


def _is_training(task: Task) -> bool:
    return "relay" in task.task["extra"].get("mtgraph", {})


def _hours(tasks: list[Task]) -> float:
    seconds: int = sum(task.task["payload"].get("maxRunTime", 0) for task in tasks)
    return seconds / _SECONDS_PER_HOUR


def _longest_path(graph: TaskGraph, counts: Callable[[Task], bool]) -> list[Task]:
    """Returns the tasks that count on the path of dependencies where they may take longest."""
    parents = graph.graph.links_dict()
    paths: dict[str, list[Task]] = {}
    for key in graph.graph.visit_postorder():
        path = max((paths[parent] for parent in parents[key]), key=_hours, default=[])
        paths[key] = [*path, graph.tasks[key]] if counts(graph.tasks[key]) else path
    return max(paths.values(), key=_hours, default=[])
