"""The worker pools on which the tasks of each level run."""

from typing import Any

import jsone

from mtgraph.errors import UsageError
from mtgraph.executors.taskcluster.deployment.repository import Repository

# A stranger's pull request, a collaborator's pull request or branch, and the main branch.
UNTRUSTED, COLLABORATOR, MAIN = LEVELS = ("0", "1", "3")


def of_level(repository: Repository, level: str) -> dict[str, bool]:
    """Return the ids of a level's pools, and for each one whether it needs GPUs."""
    decision = decision_task(repository, level)
    needs_gpus = {f"{decision['provisionerId']}/{decision['workerType']}": False}
    for alias, pool in repository.graph_config["workers"]["aliases"].items():
        if alias.startswith("untrusted-") != (level == UNTRUSTED):
            continue
        parts = [pool["provisioner"], pool["worker-type"]]
        if not all(isinstance(part, str) for part in parts):
            raise UsageError(
                f"taskcluster/config.yml: workers.aliases.{alias}: expected a provisioner and a "
                "worker-type as plain text, in which {level} may stand"
            )
        names = {"trust-domain": repository.trust_domain, "level": level, "alias": alias}
        pool_id = "/".join(parts).format_map(names)
        needs_gpus[pool_id] = needs_gpus.get(pool_id, False) or alias.startswith("gpu")
    return needs_gpus


def decision_task(repository: Repository, level: str) -> dict[str, Any]:
    """Render .taskcluster.yml for an event of that level, to see where it puts the task."""
    on_github = {"name": repository.name, "html_url": repository.url}
    side = {"repo": on_github, "ref": "topic", "sha": "1" * 40}
    event = {
        "action": "opened",
        "pull_request": {"number": 1, "user": {"login": "someone"}, "base": side, "head": side},
        "ref": "refs/heads/main" if level == MAIN else "refs/heads/topic",
        "after": side["sha"],
        "pusher": {"name": "someone", "email": None},
        "repository": on_github,
    }
    tasks_for = "github-pull-request-untrusted" if level == UNTRUSTED else "github-push"
    context = {"tasks_for": tasks_for, "event": event, "as_slugid": lambda name: name}
    try:
        task: dict[str, Any] = jsone.render(repository.task_template, context)
    except jsone.JSONTemplateError as error:
        raise UsageError(f"{repository.taskcluster_yml}: {error}") from None
    return task


def describe(repository: Repository, provider: str, contact: dict[str, Any]) -> list[Any]:
    """Return each pool as worker-manager takes it, with its id, for static generic-workers."""
    needs_gpus: dict[str, bool] = {}
    for level in LEVELS:
        for pool_id, gpus in of_level(repository, level).items():
            needs_gpus[pool_id] = needs_gpus.get(pool_id, False) or gpus
    return [
        {
            "workerPoolId": pool_id,
            "providerId": provider,
            "description": f"{'GPU' if gpus else 'CPU'} workers for {repository.url}",
            **contact,
            "config": {"workerConfig": {"genericWorker": {"config": _worker_config(gpus)}}},
        }
        for pool_id, gpus in needs_gpus.items()
    ]


def _worker_config(gpus: bool) -> dict[str, Any]:
    """Every task has a docker-worker payload, which generic-worker runs through d2g."""
    return {
        "d2gConfig": {
            "enableD2G": True,
            "allowChainOfTrust": True,  # Taskgraph's image builder asks for it
            "allowTaskclusterProxy": True,
            "allowGPUs": gpus,
            "allowHostSharedMemory": gpus,
        }
    }
