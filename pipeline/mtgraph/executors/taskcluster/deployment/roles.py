"""The roles that say what each event, each hook and each member of the team may do."""

from typing import Any

from mtgraph.executors.taskcluster.deployment import hooks, pools
from mtgraph.executors.taskcluster.deployment.pools import COLLABORATOR, LEVELS, UNTRUSTED
from mtgraph.executors.taskcluster.deployment.repository import Repository

ANONYMOUS = "anonymous"
_PUBLIC_SCOPES = [
    "auth:current-scopes",
    "auth:expand-scopes",  # Treeherder calls it without credentials, before each action
    "index:find-task:*",
    "index:list-tasks:*",
    "queue:get-artifact:public/*",
    "queue:get-task:*",
    "queue:list-artifacts:*",
    "queue:list-task-group:*",
    "queue:status:*",
]


def describe(repository: Repository) -> list[Any]:
    """Return each role as the auth service takes it, with its id."""
    return [
        _role(ANONYMOUS, "What anyone may read, without credentials.", _PUBLIC_SCOPES),
        *_roles_of_events(repository),
        *_roles_of_levels(repository),
        *_roles_of_actions(repository),
    ]


def _roles_of_events(repository: Repository) -> list[Any]:
    """Return the roles that Taskcluster's GitHub service assumes."""
    domain, prefix = repository.trust_domain, _role_prefix(repository)
    # The service cancels an earlier push with all of a repository's roles together. So the
    # scopes for strangers' groups need not be in the role that strangers hold.
    cancel_earlier_pushes = [
        f"queue:{verb}-task-group:{domain}-level-{level}/*"
        for level in (UNTRUSTED, COLLABORATOR)
        for verb in ("seal", "cancel")
    ]
    return [
        _role(f"{prefix}:branch:main", "A push to main.", [f"assume:project:{domain}:level-3"]),
        _role(f"{prefix}:branch:*", "A push to any branch.", [f"assume:project:{domain}:level-1"]),
        _role(
            f"{prefix}:pull-request",
            "A collaborator's pull request.",
            [f"assume:project:{domain}:pull-request", *cancel_earlier_pushes],
        ),
        _role(
            f"{prefix}:pull-request-untrusted",
            "A stranger's pull request: CPU pools and a scheduler of its own, and nothing more.",
            [
                *_task_creation_scopes(repository, UNTRUSTED),
                f"queue:route:tc-treeherder.v2.{repository.project}-pr.*",
            ],
        ),
        _role(
            f"{prefix}:rerun",
            "GitHub's Re-run button.",
            [f"queue:rerun-task:{domain}-level-{level}/*" for level in LEVELS],
        ),
    ]


def _roles_of_levels(repository: Repository) -> list[Any]:
    """Return the roles that an event shares with the actions on it."""
    domain, project = repository.trust_domain, repository.project

    def scopes(family: tuple[str, str], cache: str, treeherder: str, index: str) -> list[str]:
        _, level = family
        return [
            *_task_creation_scopes(repository, level),
            "docker-worker:capability:device:hostSharedMemory",
            f"queue:cancel-task:{domain}-level-{level}/*",
            f"queue:rerun-task:{domain}-level-{level}/*",
            f"secrets:get:project/{domain}/level-{level}/*",
            f"index:insert-task:{domain}.cache.{cache}.*",
            f"index:insert-task:{domain}.v2.{treeherder}.level-{level}.started-from.*",
            f"queue:route:index.{domain}.cache.{cache}.*",
            f"queue:route:index.{domain}.v2.{index}.*",
            f"queue:route:tc-treeherder.v2.{treeherder}.*",
            # No service asks for this. Treeherder and Taskcluster's pages refuse every action
            # of a decision task that lacks it.
            f"in-tree:hook-action:{hooks.pattern(repository, family)}",
        ]

    return [
        _role(
            f"project:{domain}:level-3",
            "The main branch, and the actions on it.",
            [
                *scopes(hooks.ON_MAIN, "level-3", project, project),
                f"queue:route:index.{domain}.v2.{domain}.latest.model.*",  # the gate's baseline
            ],
        ),
        _role(
            f"project:{domain}:level-1",
            "Any branch, and the actions on it.",
            scopes(hooks.ON_BRANCH, "level-1", project, f"{project}.level-1"),
        ),
        _role(
            f"project:{domain}:pull-request",
            "A collaborator's pull request, and the actions on it.",
            scopes(hooks.ON_PULL_REQUEST, "pr", f"{project}-pr", f"{project}-pr"),
        ),
    ]


def _roles_of_actions(repository: Repository) -> list[Any]:
    """Return the roles of the hooks, and of the people who trigger them."""
    domain, prefix = repository.trust_domain, _role_prefix(repository)
    assumed_roles = {
        hooks.ON_MAIN: "level-3",
        hooks.ON_BRANCH: "level-1",
        hooks.ON_PULL_REQUEST: "pull-request",
    }

    def to_trigger(family: tuple[str, str]) -> str:
        return f"hooks:trigger-hook:{hooks.pattern(repository, family)}"

    return [
        *(
            _role(
                f"hook-id:{hooks.pattern(repository, (event, level))}",
                f"The hooks that start actions with the scopes of {role}.",
                [f"assume:{prefix}:{event}:*", f"assume:project:{domain}:{role}"],
            )
            for (event, level), role in assumed_roles.items()
        ),
        _role(
            f"project:{domain}:member",
            "For the team: the actions on branches and pull requests.",
            [to_trigger(hooks.ON_BRANCH), to_trigger(hooks.ON_PULL_REQUEST)],
        ),
        _role(
            f"project:{domain}:maintainer",
            "Only for those who may push to main: a hook runs any commit with its level's scopes.",
            [f"assume:project:{domain}:member", to_trigger(hooks.ON_MAIN)],
        ),
    ]


def _task_creation_scopes(repository: Repository, level: str) -> list[str]:
    decision = pools.decision_task(repository, level)
    priorities = {decision["priority"], repository.graph_config["task-priority"]}
    return [
        *(
            f"queue:create-task:{priority}:{pool_id}"
            for pool_id in pools.of_level(repository, level)
            for priority in priorities
        ),
        "queue:create-task:project:none",
        "queue:route:checks",
        f"queue:scheduler-id:{repository.trust_domain}-level-{level}",
    ]


def _role_prefix(repository: Repository) -> str:
    return f"repo:github.com/{repository.organization}/{repository.name}"


def _role(role_id: str, description: str, scopes: list[str]) -> dict[str, Any]:
    return {"roleId": role_id, "description": description, "scopes": sorted(scopes)}
