"""Scopes and roles as Taskcluster's auth service treats them."""

import re

REPOSITORY_URL = "https://github.com/example/mtgraph"
_PRIORITIES = ["highest", "very-high", "high", "medium", "low", "very-low", "lowest"]


def grants(pattern, scope):
    return scope == pattern or (pattern.endswith("*") and scope.startswith(pattern[:-1]))


def expand(scopes, roles):
    found, pending = set(), [*scopes, "assume:anonymous"]
    while pending:
        if (scope := pending.pop()) in found:
            continue
        found.add(scope)
        for role, granted in roles.items():
            if grants(f"assume:{role}", scope):
                parameter = scope[len(f"assume:{role}") - 1 :]
                pending += [s.replace("<..>", parameter) for s in granted]
            elif grants(scope, f"assume:{role}"):
                pending += [re.sub(r"<\.\.>.*", "*", s) for s in granted]
    return found


def needed_to_create(task):
    """Each entry lists alternatives."""
    pool = f"{task['provisionerId']}/{task['workerType']}"
    priorities = _PRIORITIES[: _PRIORITIES.index(task.get("priority", "lowest")) + 1]
    single = [
        *task.get("scopes", []),
        *(f"queue:route:{route}" for route in task.get("routes", [])),
        f"queue:scheduler-id:{task['schedulerId']}",
        "queue:create-task:project:none",
    ]
    return [[f"queue:create-task:{p}:{pool}" for p in priorities], *([s] for s in single)]


def missing(held, needed):
    return [any_of for any_of in needed if not any(grants(h, s) for h in held for s in any_of)]
