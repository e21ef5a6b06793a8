"""Calls Taskcluster's services, and turns their failures into mtgraph's errors."""

import contextlib
import os
from collections.abc import Iterator
from typing import Any

import requests
import taskcluster
from taskcluster.exceptions import TaskclusterFailure

from mtgraph.errors import MtgraphError, TransientError, UsageError


class NotFoundError(MtgraphError):
    pass


def root_url() -> str:
    if not (url := os.environ.get("TASKCLUSTER_ROOT_URL")):
        raise UsageError("set TASKCLUSTER_ROOT_URL to the address of your Taskcluster deployment")
    return url.rstrip("/")


def service(name: str) -> Any:
    """Return a client, with the task's scopes in a task, and else the environment's credentials."""
    if proxy := os.environ.get("TASKCLUSTER_PROXY_URL"):
        return getattr(taskcluster, name)({"rootUrl": proxy})
    return getattr(taskcluster, name)(taskcluster.optionsFromEnvironment({"rootUrl": root_url()}))


@contextlib.contextmanager
def calling(purpose: str) -> Iterator[None]:
    try:
        yield
    except (TaskclusterFailure, requests.RequestException) as error:
        answer = getattr(error, "response", error)
        status = getattr(answer, "status_code", None) or 500
        kind = {404: NotFoundError, 429: TransientError}.get(status, MtgraphError)
        raise (TransientError if status >= 500 else kind)(f"cannot {purpose}: {error}") from None
