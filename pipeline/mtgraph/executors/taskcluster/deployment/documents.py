"""The two forms in which `mtgraph deployment` prints the resources."""

import re
from typing import Any

from mtgraph.errors import UsageError
from mtgraph.executors.taskcluster.deployment import hooks, pools, roles, treeherder
from mtgraph.executors.taskcluster.deployment.repository import Repository


def as_json(
    repository: Repository, owner: str | None, provider: str, root_url: str | None
) -> dict[str, Any]:
    """Return everything, with each resource in the form that its service's API takes."""
    if owner is not None and not re.fullmatch(r"[^@\s]+@[^@\s]+\.[^@\s]+", owner):
        raise UsageError(f"--owner: expected an e-mail address, not {owner!r}")
    contact = {
        "owner": owner or f"{repository.organization}@users.noreply.github.com",
        "emailOnError": owner is not None,
    }
    return {
        "repository": repository.url,
        "trust-domain": repository.trust_domain,
        "hash": repository.hash,
        "pools": pools.describe(repository, provider, contact),
        "roles": roles.describe(repository),
        "hooks": hooks.describe(repository, contact),
        "treeherder": treeherder.describe(repository, root_url),
    }


def for_tc_admin(described: dict[str, Any], replace_anonymous: bool) -> dict[str, Any]:
    """Return the pools, roles and hooks as `tc-admin generate --json` would write them.

    tc-admin deletes whatever it manages and does not find here, so it manages exactly these.
    The hooks of an earlier hash stay, for the pushes that still name them.
    """
    resources = {}
    for pool in described["pools"]:
        resources[f"WorkerPool={pool['workerPoolId']}"] = {"kind": "WorkerPool", **pool}
    for role in described["roles"]:
        if replace_anonymous or role["roleId"] != roles.ANONYMOUS:
            resources[f"Role={role['roleId']}"] = {"kind": "Role", **role}
    for hook in described["hooks"]:
        flat = {key: value for key, value in hook.items() if key != "metadata"} | hook["metadata"]
        resources[f"Hook={hook['hookGroupId']}/{hook['hookId']}"] = {"kind": "Hook", **flat}
    return {
        "resources": list(resources.values()),
        "managed": [f"{re.escape(resource_id)}$" for resource_id in resources],
    }
