"""The doubles of the auth, hooks and worker-manager services, which hold a project's set-up."""

import re
from datetime import UTC, datetime

import jsone
import jsonschema
import slugid

from support.cluster import roles
from support.cluster.routing import RefusedError, route

_ADMINISTRATOR = ["*"]


def _check(condition, message):
    if not condition:
        raise RefusedError(400, message)


def _check_keys(document, required, optional=()):
    _check(set(required) <= set(document) <= {*required, *optional}, f"keys: {sorted(document)}")


def _check_email(address):
    _check(re.fullmatch(r"[\w.+-]+@[\w-]+(\.[\w-]+)+", address), f"no e-mail address: {address}")


class Administration:
    """A base class of `Services`, which supplies `require` and `create`."""

    def __init__(self):
        self.role_definitions, self.hooks, self.pools = {}, {}, {}

    @property
    def roles(self):
        """Scopes by role id."""
        return {name: role["scopes"] for name, role in self.role_definitions.items()}

    def install(self, resources):
        """Sends each resource of `mtgraph deployment` to its service."""
        for role in map(dict, resources["roles"]):
            self.create_role(_ADMINISTRATOR, role, role.pop("roleId"))
        for pool in map(dict, resources["pools"]):
            self.create_pool(_ADMINISTRATOR, pool, pool.pop("workerPoolId"))
        for hook in resources["hooks"]:
            self.create_hook(_ADMINISTRATOR, hook, hook["hookGroupId"], hook["hookId"])

    @route("PUT", r"auth/v1/roles/(.+)")
    def create_role(self, held, role, role_id):
        self.require(held, [f"auth:create-role:{role_id}"], *([s] for s in role["scopes"]))
        _check_keys(role, ["description", "scopes"])
        _check(len(set(role["scopes"])) == len(role["scopes"]), "a scope is repeated")
        _check(all(re.fullmatch("[ -~]+", s) for s in [role_id, *role["scopes"]]), "not ASCII")
        self.role_definitions[role_id] = role | {"roleId": role_id}
        return self.role_definitions[role_id]

    @route("GET", r"auth/v1/roles/?")
    def list_roles(self, held, _):
        self.require(held, ["auth:list-roles"])
        return list(self.role_definitions.values())

    @route("GET", r"auth/v1/scopes/current")
    def current_scopes(self, held, _):
        self.require(held, ["auth:current-scopes"])
        return {"scopes": sorted(roles.expand(held, self.roles))}

    def expand_scopes(self, held, scopes):
        self.require(held, ["auth:expand-scopes"])
        return roles.expand(scopes, self.roles)

    @route("PUT", r"worker-manager/v1/worker-pool/(.+)")
    def create_pool(self, held, pool, pool_id):
        self.require(held, [f"worker-manager:manage-worker-pool:{pool_id}"])
        _check(re.fullmatch(r"[\w-]{1,38}/[a-z]([-a-z0-9]{0,36}[a-z0-9])?", pool_id), pool_id)
        _check_keys(pool, ["providerId", "description", "config", "owner", "emailOnError"])
        _check_keys(pool["config"], [], ["lifecycle", "workerConfig"])  # the static provider's
        _check_email(pool["owner"])
        self.pools[pool_id] = pool | {"workerPoolId": pool_id}
        return self.pools[pool_id]

    @route("GET", r"worker-manager/v1/worker-pools")
    def list_pools(self, held, _):
        self.require(held, ["worker-manager:list-worker-pools"])
        return {"workerPools": list(self.pools.values())}

    @route("PUT", r"hooks/v1/hooks/([\w-]+)/([\w/-]+)")
    def create_hook(self, held, hook, group, hook_id):
        name = f"{group}/{hook_id}"
        self.require(held, [f"hooks:modify-hook:{name}"], [f"assume:hook-id:{name}"])
        optional = ["hookGroupId", "hookId", "bindings", "schedule", "triggerSchema"]
        _check_keys(hook, ["metadata", "task"], optional)
        _check_keys(hook["metadata"], ["name", "description", "owner"], ["emailOnError"])
        _check_email(hook["metadata"]["owner"])
        jsonschema.Draft7Validator.check_schema(hook["triggerSchema"])
        self.hooks[group, hook_id] = hook
        return hook

    @route("GET", r"hooks/v1/hooks")
    def list_hook_groups(self, held, _):
        self.require(held, ["hooks:list-hooks:"])
        return {"groups": sorted({group for group, _ in self.hooks})}

    @route("GET", r"hooks/v1/hooks/([\w-]+)")
    def list_hooks(self, held, _, group):
        self.require(held, [f"hooks:list-hooks:{group}"])
        return {"hooks": [hook for hook in self.hooks.values() if hook["hookGroupId"] == group]}

    @route("POST", r"hooks/v1/hooks/([\w-]+)/(.+)/trigger")
    def trigger(self, held, payload, group, hook_id):
        self.require(held, [f"hooks:trigger-hook:{group}/{hook_id}"])
        hook, task_id = self.hooks[group, hook_id], slugid.nice()
        is_valid = jsonschema.Draft7Validator(hook["triggerSchema"]).is_valid(payload)
        _check(is_valid, "the payload does not fit the hook's triggerSchema")
        now = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S}.000Z"
        context = {"firedBy": "triggerHook", "payload": payload, "now": now, "taskId": task_id}
        task = jsone.render(hook["task"], context)
        self.create([f"assume:hook-id:{group}/{hook_id}"], task, task_id)
        return {"taskId": task_id, "status": {"taskId": task_id}}
