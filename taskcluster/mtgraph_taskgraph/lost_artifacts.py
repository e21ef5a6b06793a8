"""Keeps a task whose artifacts were never uploaded from being a cache hit.

The worker completes a task even if an upload fails, and the task is then indexed. Pipeline tasks
upload their own outputs and fail in that case, so only the others are checked: images, and the
pipeline tasks of releases that left the upload to the worker.
"""

import functools
import logging
import re
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from typing import Any

from taskgraph.optimize.strategies import IndexSearch
from taskgraph.parameters import Parameters
from taskgraph.task import Task
from taskgraph.util import taskcluster

logger = logging.getLogger(__name__)

_OUTPUTS = "public/build"
_MANIFEST = f"{_OUTPUTS}/manifest.json"
_AT_ONCE = 16
_TIMEOUT_SECONDS = 60
# S3 answers 403 for a missing object, and the queue 424 for a file that the worker could not read.
_MISSING = (
    HTTPStatus.FORBIDDEN,
    HTTPStatus.NOT_FOUND,
    HTTPStatus.GONE,
    HTTPStatus.FAILED_DEPENDENCY,
)


class CheckedIndexSearch(IndexSearch):  # type: ignore[misc]
    """Taskgraph's search of the index, which here passes over tasks that lack an artifact."""

    description = "index-search"

    def __init__(self) -> None:
        self._checked: set[str] = set()

    def should_replace_task(
        self, task: Task, params: Parameters, deadline: str | None, arg: Any
    ) -> str | bool:
        routes, ids_by_route, statuses = arg
        self._check_ahead(statuses.keys() - self._checked)
        whole = []
        for route in routes:
            task_id = ids_by_route.get(route)
            if task_id in statuses and (lost := first_lost(task_id)):
                logger.warning(f"task {task_id} lacks {lost}, so it is no result of {task.label}")
            else:
                whole.append(route)
        found: str | bool = super().should_replace_task(
            task, params, deadline, (whole, ids_by_route, statuses)
        )
        return found

    def _check_ahead(self, task_ids: set[str]) -> None:
        """All the hits of a graph are checked side by side, since there can be thousands."""
        if task_ids:
            taskcluster.get_task_definitions(sorted(task_ids))  # in one request; they are cached
            with ThreadPoolExecutor(_AT_ONCE) as pool:
                list(pool.map(first_lost, task_ids))
            self._checked |= task_ids


@functools.cache
def first_lost(task_id: str) -> str | None:
    """Returns the name of an artifact that the task should have and has not, if there is one."""
    definition = taskcluster.get_task_definition(task_id)
    order = definition["extra"].get("mtgraph")
    if order is None:
        declared = definition["payload"].get("artifacts", {})
        names = [name for name, artifact in declared.items() if artifact["type"] == "file"]
    elif "uploads" in order:
        return None
    elif not _is_stored(task_id, _MANIFEST):
        return _MANIFEST
    else:
        files = taskcluster.get_artifact(task_id, _MANIFEST)["files"]
        names = sorted({f"{_OUTPUTS}/{re.sub('/.*', '.tar.zst', name)}" for name in files})
    return next((name for name in names if not _is_stored(task_id, name)), None)


def _is_stored(task_id: str, name: str) -> bool:
    """The queue lists an artifact before its upload begins, so the storage itself is asked."""
    url = taskcluster.get_artifact_url(task_id, name)
    with taskcluster.get_session().get(url, stream=True, timeout=_TIMEOUT_SECONDS) as response:
        if response.status_code in _MISSING:
            return False
        response.raise_for_status()
        return True
