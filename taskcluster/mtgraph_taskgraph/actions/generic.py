"""Points actions at the right group.

Treeherder offers the actions of a push's decision task on all that push's tasks, those that a
train action created in a group of its own too. The same label means another task there.
"""

from collections.abc import Callable
from typing import Any

from taskcluster.exceptions import TaskclusterRestFailure
from taskgraph.actions.util import get_parameters
from taskgraph.config import GraphConfig
from taskgraph.parameters import Parameters
from taskgraph.util import taskcluster

from mtgraph.errors import UsageError
from mtgraph_taskgraph.parameters import exit_on_usage_error

Callback = Callable[[Parameters, GraphConfig, Any, str, Any], None]

_EVENT = ("tasks_for", "level", "head_rev")


def in_own_group(callback: Callback) -> Callback:
    def redirected(
        parameters: Parameters, config: GraphConfig, given: Any, _: str, task: str
    ) -> None:
        group = taskcluster.get_task_definition(task)["taskGroupId"]
        own = Parameters(**get_parameters(group))
        with exit_on_usage_error():
            if any(own[key] != parameters[key] for key in _EVENT):
                raise UsageError(f"task {task} belongs to another push or pull request")
        callback(own, config, given, group, task)

    return redirected


def with_started_groups(callback: Callback) -> Callback:
    """Also for each group that an action of this one has started."""

    def repeated(
        parameters: Parameters, config: GraphConfig, given: Any, group: str, _: None
    ) -> None:
        members: list[dict[str, Any]] = []
        queue = taskcluster.get_taskcluster_client("queue")
        queue.listTaskGroup(group, paginationHandler=lambda page: members.extend(page["tasks"]))
        actions = [m for m in members if m["task"]["tags"]["kind"] == "action-callback"]
        callback(parameters, config, given, group, None)
        for action in actions:
            try:
                repeated(parameters, config, given, action["status"]["taskId"], None)
            except TaskclusterRestFailure as error:
                if error.status_code != 404:  # that action started no group
                    raise

    return repeated
