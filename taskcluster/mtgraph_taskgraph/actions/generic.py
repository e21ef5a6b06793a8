"""The actions that copy, rerun and cancel tasks.

They keep the names and forms of Taskgraph's own, which Treeherder's buttons rely on. Taskgraph's
callbacks know only one group for each push, and here each training has a group of its own.
"""

import functools
import logging
from collections.abc import Collection, Iterator
from typing import Any

from taskcluster.exceptions import TaskclusterRestFailure
from taskgraph.actions.util import combine_task_graph_files, create_tasks, fetch_graph_and_labels
from taskgraph.config import GraphConfig
from taskgraph.parameters import Parameters
from taskgraph.util import taskcluster

from mtgraph.config.stages import TOOL_KINDS
from mtgraph.errors import UsageError
from mtgraph.suggest import unknown
from mtgraph_taskgraph.actions import groups
from mtgraph_taskgraph.job_names import name_for_treeherder
from mtgraph_taskgraph.parameters import exit_on_usage_error

logger = logging.getLogger(__name__)

_UNFINISHED = ("unscheduled", "pending", "running")
_UNSUCCESSFUL = ("failed", "exception")
_PAST_DEADLINE = 409


class _Graph:
    """The graph of a group, from which more tasks can be created in that group."""

    def __init__(self, group: groups.Group, event: Parameters, graph_config: GraphConfig) -> None:
        if group.is_sealed:
            raise UsageError(
                f"a later push to the pull request has sealed the group {group.id}, "
                "which takes no more tasks; press the button on the latest push"
            )
        self._group, self._graph_config = group.id, graph_config
        self._parameters = groups.parameters_of(group.id, event)
        _, self.full, self.task_ids = fetch_graph_and_labels(
            self._parameters, graph_config, group.id
        )
        # Where a task failed and was retriggered, new tasks must depend on its copy.
        for member in sorted(group.members, key=lambda member: member["task"]["created"]):
            label, status = member["task"]["tags"].get("label"), member["status"]
            if label in self.full.tasks and status["state"] not in _UNSUCCESSFUL:
                self.task_ids[label] = status["taskId"]

    def create(self, labels: Collection[str], times: int, request: int = 0) -> list[str]:
        """Create the tasks and their missing ancestors. Return the suffixes of the artifacts."""
        suffixes = [f"{self._group}-{request}-{copy}" for copy in range(times)]
        for suffix in suffixes:
            create_tasks(
                self._graph_config,
                labels,
                self.full,
                self.task_ids,
                self._parameters,
                self._group,
                suffix,
                modifier=functools.partial(name_for_treeherder, parameters=self._parameters),
            )
        return suffixes


@exit_on_usage_error()
def retrigger(
    parameters: Parameters, graph_config: GraphConfig, given: dict[str, Any], _: str, task_id: str
) -> None:
    """Copy one task, and with `downstream` those that follow it."""
    definition = groups.own_task(task_id, parameters, graph_config)
    if "label" not in definition["tags"]:
        raise _not_of_a_graph(definition["metadata"]["name"])
    graph = _Graph(groups.read(definition["taskGroupId"]), parameters, graph_config)
    labels = {definition["tags"]["label"]}
    if given.get("downstream"):
        labels = graph.full.graph.transitive_closure(labels, reverse=True).nodes
        labels &= graph.task_ids.keys()
    combine_task_graph_files(graph.create(labels, given.get("times", 1)))


@exit_on_usage_error()
def retrigger_multiple(
    parameters: Parameters, graph_config: GraphConfig, given: dict[str, Any], group: str, _: None
) -> None:
    """Copy the tasks of these names, each in its own group. This is Treeherder's Retrigger."""
    searched = list(groups.with_descendants(group, parameters, graph_config))
    # Every name is looked up first, so that a wrong one leaves nothing half done.
    work = [
        (_Graph(found, parameters, graph_config), labels, request.get("times", 1))
        for request in given.get("requests", [])
        for found, labels in _labels_by_group(request.get("tasks", []), searched)
    ]
    if not work:
        logger.warning("no task was named, so none is created")
        return
    suffixes = []
    for request, (graph, labels, times) in enumerate(work):
        suffixes += graph.create(labels, times, request)
    combine_task_graph_files(suffixes)


def _labels_by_group(
    names: list[str], searched: list[groups.Group]
) -> Iterator[tuple[groups.Group, set[str]]]:
    known: list[str] = []
    for group in searched:
        labels = {
            member["task"]["metadata"]["name"]: member["task"]["tags"]["label"]
            for member in group.members
            if "label" in member["task"]["tags"]
        }
        known += labels
        if wanted := {labels[name] for name in names if name in labels}:
            yield group, wanted
    for name in names:
        if name == "Decision Task" or name.startswith("Action: "):
            raise _not_of_a_graph(name)
        if name not in known:
            raise UsageError(unknown("task", name, known))


def _not_of_a_graph(name: str) -> UsageError:
    return UsageError(
        f'"{name}" is no task of a graph, so it cannot be copied; '
        "rerun it if it failed, or press its own button again"
    )


@exit_on_usage_error()
def add_new_jobs(
    parameters: Parameters, graph_config: GraphConfig, given: dict[str, Any], group: str, _: None
) -> None:
    """Create any tasks of the group's full graph, by label."""
    if not (labels := given.get("tasks")):
        logger.warning("no task was named, so none is created")
        return
    graph = _Graph(groups.read(group), parameters, graph_config)
    for label in labels:
        if label not in graph.full.tasks:
            raise UsageError(unknown("task", label, list(graph.full.tasks)))
    combine_task_graph_files(graph.create(labels, given.get("times", 1)))


@exit_on_usage_error()
def rebuild_tools(
    parameters: Parameters, graph_config: GraphConfig, _: None, group: str, __: None
) -> None:
    """Build the group's images and toolchains again, under the same digests."""
    graph = _Graph(groups.read(group), parameters, graph_config)
    tools = [label for label, task in graph.full.tasks.items() if task.kind in TOOL_KINDS]
    scheduled = [label for label in tools if label in graph.task_ids]
    combine_task_graph_files(graph.create(scheduled, times=1))


@exit_on_usage_error()
def rerun(parameters: Parameters, graph_config: GraphConfig, _: Any, __: str, task_id: str) -> None:
    """Run a task again under its own id, so that the tasks which wait for it go on."""
    name = groups.own_task(task_id, parameters, graph_config)["metadata"]["name"]
    if (state := taskcluster.state_task(task_id)) not in _UNSUCCESSFUL:
        raise UsageError(f"{name} is {state}, and only a failed task is rerun; use Retrigger")
    try:
        taskcluster.rerun_task(task_id)
    except TaskclusterRestFailure as error:
        if error.status_code != _PAST_DEADLINE:
            raise
        raise UsageError(f"{name} is past its deadline or out of runs; use Retrigger") from None


@exit_on_usage_error()
def cancel(
    parameters: Parameters, graph_config: GraphConfig, _: Any, __: str, task_id: str
) -> None:
    """Cancel one task."""
    groups.own_task(task_id, parameters, graph_config)
    _cancel(task_id)


def cancel_all(
    parameters: Parameters, graph_config: GraphConfig, _: Any, group: str, __: None
) -> None:
    """Cancel the unfinished tasks of a group, and of the trainings that were started from it."""
    for found in groups.with_descendants(group, parameters, graph_config):
        for member in found.members:
            if member["status"]["state"] in _UNFINISHED:
                _cancel(member["status"]["taskId"])


def _cancel(task_id: str) -> None:
    logger.info(f"cancelling task {task_id}")
    try:
        taskcluster.cancel_task(task_id)
    except TaskclusterRestFailure as error:
        if error.status_code != _PAST_DEADLINE:  # such a task has stopped already
            raise


# By Taskgraph's names for the callbacks that these replace.
CALLBACKS: dict[str, groups.Callback] = {
    "retrigger": retrigger,
    "retrigger-disabled": retrigger,
    "retrigger-multiple": retrigger_multiple,
    "add-new-jobs": add_new_jobs,
    "rerun": rerun,
    "cancel": cancel,
    "cancel-all": cancel_all,
}
