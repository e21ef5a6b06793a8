"""Finds the tasks of earlier runs that can stand in for those of a new one."""

import functools
import json
import logging
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

import msgspec
from taskcluster.exceptions import TaskclusterRestFailure
from taskgraph.actions.util import get_parameters
from taskgraph.config import GraphConfig
from taskgraph.util import taskcluster
from taskgraph.util.time import json_time_from_now

from mtgraph.config import stages
from mtgraph.config.validated import Config
from mtgraph.errors import UsageError
from mtgraph.plan import reuse
from mtgraph.plan.spec import Step
from mtgraph_taskgraph import lost_artifacts

logger = logging.getLogger(__name__)

Reused = dict[str, dict[str, str]]  # label -> origin, which is a task's id, and digest


def before_start_stage(
    config: Config, graph_config: GraphConfig, parameters: Mapping[str, Any]
) -> Reused:
    """Find stand-ins for the kinds before `start-stage`. A later group overrides an earlier one."""
    reused: Reused = {}
    for group in config.values["previous-group-ids"] if config.start_stage else []:
        kinds = stages.before(config.start_stage)
        tasks = tasks_of(group)
        _require_same_sets(config, group, kinds)
        definitions = taskcluster.get_task_definitions(list(tasks.values()))
        earlier = {
            label: task_id
            for label, task_id in tasks.items()
            if task_id in definitions and definitions[task_id]["tags"]["kind"] in kinds
        }
        _leave_out_what_follows(config.start_stage, earlier, tasks, definitions)
        statuses = taskcluster.status_task_batched(list(earlier.values()))
        for label, task_id in earlier.items():
            if not _is_trusted(definitions[task_id], parameters):
                problem = f"{label} in {group} comes from a less trusted event than this one"
                raise config.document.error(["previous-group-ids"], problem)
            obstacle = obstacle_to_reuse(statuses[task_id], graph_config)
            if not obstacle and (lost := lost_artifacts.first_lost(task_id)):
                obstacle = f"its artifact {lost} was never uploaded"
            if obstacle:
                logger.warning(f"not reusing {label} from task {task_id}: {obstacle}")
            else:
                reused |= stand_in(task_id)
    return reused


def _leave_out_what_follows(
    start: str, earlier: dict[str, str], tasks: dict[str, str], definitions: dict[str, Any]
) -> None:
    """With back-translation, one kind can have tasks both before and after the start stage."""
    known = {label: definitions[id_] for label, id_ in tasks.items() if id_ in definitions}

    @functools.cache
    def follows(label: str) -> bool:
        order = known[label]["extra"].get("mtgraph", {})
        parents = order.get("parents", {}).keys() & known.keys()
        return known[label]["tags"]["kind"] == start or any(map(follows, parents))

    for label in list(filter(follows, earlier)):
        del earlier[label]


def tasks_of(group: str) -> dict[str, str]:
    """Return the task ids by label, including those that the group took from the cache."""
    try:
        return dict(taskcluster.get_artifact(group, "public/label-to-taskid.json"))
    except TaskclusterRestFailure as error:
        if error.status_code not in (400, 404):
            raise
        raise UsageError(f"{group} is not the id of a task group that is still kept") from None


def stand_in(task_id: str) -> Reused:
    definition = taskcluster.get_task_definition(task_id)
    digest = definition["extra"]["mtgraph"]["digest"]
    return {definition["tags"]["label"]: {"origin": task_id, "digest": digest}}


def obstacle_to_reuse(status: dict[str, Any], graph_config: GraphConfig) -> str | None:
    if status["state"] != "completed":
        return f"its state is {status['state']}"
    deadline = json_time_from_now(graph_config["task-deadline-after"], datetime.now(UTC))
    if status["expires"] < deadline:
        return "it expires before the new tasks' deadline"
    return None


def _is_trusted(definition: dict[str, Any], parameters: Mapping[str, Any]) -> bool:
    """Whether the task wrote to a cache that this graph reads. Scopes keep routes honest."""
    read = [f"level-{level}" for level in range(int(parameters["level"]), 4)]
    read += ["pr"] * (parameters["tasks_for"] == "github-pull-request")
    return any(
        route.split(".")[2:4] == ["cache", name] for route in definition["routes"] for name in read
    )


def _require_same_sets(config: Config, group: str, kinds: set[str]) -> None:
    earlier = get_parameters(group)["training_config"]
    if other := reuse.other_sets(earlier, config.document.data, kinds):
        problem = f"{group} had {other}, so its tasks cannot stand in"
        if other.endswith("datasets.test"):
            problem += "; for new test sets use the evaluate action"
        raise config.document.error(["previous-group-ids"], problem)


def require_same_data(label: str, step: dict[str, Any], task_id: str) -> None:
    """Refuse a stand-in that was made from other files or downloads than this step reads."""
    earlier = json.loads(taskcluster.get_task_definition(task_id)["extra"]["mtgraph"]["step"])
    files = {name: file["sha256"] for name, file in earlier["files"].items()}
    if other := reuse.other_data(earlier["settings"], files, msgspec.convert(step, Step)):
        raise UsageError(f"previous-group-ids: {label} cannot stand in, because {other}")
