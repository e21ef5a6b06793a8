"""The hooks through which Treeherder, Taskcluster's pages and `submit` start actions."""

from typing import Any

from mtgraph.executors.taskcluster.deployment.pools import COLLABORATOR, MAIN
from mtgraph.executors.taskcluster.deployment.repository import Repository

# The event and the level of each family of hooks. A stranger's pull request has no actions.
ON_MAIN = ("action", MAIN)
ON_BRANCH = ("action", COLLABORATOR)
ON_PULL_REQUEST = ("pr-action", COLLABORATOR)
_PERMISSIONS = ("train", "generic")


def pattern(repository: Repository, family: tuple[str, str]) -> str:
    """Return the end of a scope that covers a family, whatever the hash of .taskcluster.yml."""
    event, level = family
    return f"{_group(repository)}/in-tree-{event}-{level}-*"


def describe(repository: Repository, contact: dict[str, Any]) -> list[Any]:
    """Return each hook as the hooks service takes it, under the name that Taskgraph expects."""
    return [
        {
            "hookGroupId": _group(repository),
            "hookId": f"in-tree-{event}-{level}-{permission}/{repository.hash}",
            "metadata": {
                "name": f"in-tree-{event}-{level}-{permission}",
                "description": f"Runs the {permission} actions of {repository.url}",
                **contact,
            },
            "schedule": [],
            "bindings": [],
            "triggerSchema": _object(
                decision=_object(action=_object(), repository=_object(), push=_object()),
                user=_object(input={}, taskId={}),
            ),
            "task": _task(repository, event, level, permission),
        }
        for event, level in (ON_MAIN, ON_BRANCH, ON_PULL_REQUEST)
        for permission in _PERMISSIONS
    ]


def _task(repository: Repository, event: str, level: str, permission: str) -> dict[str, Any]:
    """The caller writes the payload, so whatever decides a scope is fixed here."""
    fixed = {"level": level, "project": repository.project, "base_url": repository.url}
    if event == "action":
        fixed["url"] = repository.url  # only a pull request's commit may come from a fork
    return {
        "$let": {
            "tasks_for": event,
            "action": {
                "$merge": [{"$eval": "payload.decision.action"}, {"action_perm": permission}]
            },
            "repository": {"$merge": [{"$eval": "payload.decision.repository"}, fixed]},
            "push": {"$eval": "payload.decision.push"},
            "input": {"$eval": "payload.user.input"},
            "taskId": {"$eval": "payload.user.taskId"},
        },
        "in": repository.task_template,
    }


def _object(**properties: dict[str, Any]) -> dict[str, Any]:
    if not properties:
        return {"type": "object"}
    return {"type": "object", "properties": properties, "required": list(properties)}


def _group(repository: Repository) -> str:
    return f"project-{repository.trust_domain}"
