"""Finds the task groups of a push, and the one that a task belongs to.

Treeherder offers the actions of a push's decision task on all of that push's tasks, also on
those of the trainings that actions started in groups of their own.
"""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from taskgraph.actions.util import get_parameters
from taskgraph.config import GraphConfig
from taskgraph.parameters import Parameters
from taskgraph.util import taskcluster

from mtgraph.errors import UsageError
from mtgraph_taskgraph.parameters import exit_on_usage_error

logger = logging.getLogger(__name__)

Callback = Callable[[Parameters, GraphConfig, Any, str, Any], None]

_EVENT = ("tasks_for", "level", "head_rev")


@dataclass(frozen=True)
class Group:
    """A task group, with the definition and the status of each task as the queue lists them."""

    id: str
    scheduler: str
    is_sealed: bool
    members: list[dict[str, Any]]


def read(group: str) -> Group:
    pages: list[dict[str, Any]] = []
    taskcluster.get_taskcluster_client("queue").listTaskGroup(group, paginationHandler=pages.append)
    members = [member for page in pages for member in page["tasks"]]
    return Group(group, pages[0]["schedulerId"], "sealed" in pages[0], members)


def record(started: str, origin: str, parameters: Parameters, graph_config: GraphConfig) -> None:
    """Note in the index that an action on the group `origin` starts the group `started`.

    A route would do that only when the action ends, and Cancel All may come sooner.
    """
    expires = taskcluster.get_task_definition(started)["expires"]
    taskcluster.get_taskcluster_client("index").insertTask(
        f"{_namespace(origin, parameters, graph_config)}.{started}",
        {"taskId": started, "rank": 0, "data": {}, "expires": expires},
    )


def with_descendants(
    group: str, parameters: Parameters, graph_config: GraphConfig
) -> Iterator[Group]:
    """Yield a group, those that actions on it have started, and so on, each of them once.

    The groups of other schedulers are passed over.
    """
    pending, seen = [group], set()
    while pending:
        if (group := pending.pop()) in seen:
            continue
        seen.add(group)
        found = read(group)
        if found.scheduler != _scheduler(parameters, graph_config):
            logger.warning(f"passing over the group {group} of the scheduler {found.scheduler}")
            continue
        yield found
        pending += taskcluster.list_tasks(_namespace(group, parameters, graph_config))


def own_task(task_id: str, parameters: Parameters, graph_config: GraphConfig) -> dict[str, Any]:
    """Return a task's definition, unless the task is of another scheduler."""
    definition: dict[str, Any] = taskcluster.get_task_definition(task_id)
    if definition["schedulerId"] != _scheduler(parameters, graph_config):
        raise UsageError(f"task {task_id} belongs to another push or pull request")
    return definition


def parameters_of(group: str, parameters: Parameters) -> Parameters:
    """Return the parameters of a group, which must come from the same event as the given ones."""
    own = Parameters(**get_parameters(group))
    if any(own[key] != parameters[key] for key in _EVENT):
        raise UsageError(f"the group {group} belongs to another push or pull request")
    return own


def in_own_group(callback: Callback) -> Callback:
    """Have an action on a task get that task's group and parameters, and not the push's."""

    def redirected(
        parameters: Parameters, graph_config: GraphConfig, given: Any, _: str, task_id: str
    ) -> None:
        with exit_on_usage_error():
            group = own_task(task_id, parameters, graph_config)["taskGroupId"]
            callback(parameters_of(group, parameters), graph_config, given, group, task_id)

    return redirected


def _scheduler(parameters: Parameters, graph_config: GraphConfig) -> str:
    return f"{graph_config['trust-domain']}-level-{parameters['level']}"


def _namespace(origin: str, parameters: Parameters, graph_config: GraphConfig) -> str:
    is_push = parameters["tasks_for"] == "github-push"
    project = parameters["project"] if is_push else f"{parameters['project']}-pr"
    domain, level = graph_config["trust-domain"], parameters["level"]
    return f"{domain}.v2.{project}.level-{level}.started-from.{origin}"
