"""Treeherder's view of the tasks, and its buttons."""

import json

import jsone
import jsonschema

from support.cluster import roles
from support.cluster.services import check_schema

UNCHANGED = object()  # a form as Treeherder prefills it
_LONGEST_JOB_NAME = 139
_LONGEST_REPOSITORY_NAME = 50


def prefilled(schema):
    """What the library json-schema-defaults makes of a schema, or None if it makes nothing."""
    if not isinstance(schema, dict):
        return None
    if "default" in schema:
        return schema["default"]
    if schema.get("type") == "object":
        values = {key: prefilled(value) for key, value in schema.get("properties", {}).items()}
        return {key: value for key, value in values.items() if value is not None}
    if schema.get("type") == "array":
        item = prefilled(schema.get("items"))
        return [] if item is None else [item]
    return None


class Treeherder:
    """A base class of `Deployment`. Each button returns the id of its task, which has run."""

    def __init__(self, fixtures):
        self._repositories = {row["pk"]: row["fields"] for row in fixtures["repository.json"]}
        self._branches = [row["fields"] for row in fixtures["repository_branch.json"]]

    def repository_of_event(self, branch=None):
        """Returns the name under which a push to a branch, or else a pull request, is stored."""
        url = f"{self.repository_url}.git".replace(".git", "")
        if branch:
            rows = [row for row in self._branches if roles.grants(row["branch"], branch)]
            found = [self._repositories[row["repository"]] for row in rows]
        else:
            found = [row for row in self._repositories.values() if row.get("accepts_pull_requests")]
        [repository] = [row for row in found if row["url"] == url]
        assert len(repository["name"]) <= _LONGEST_REPOSITORY_NAME
        assert repository["tc_root_url"] == self.services.url
        return repository["name"]

    def push_of_job(self, task_id):
        """Returns the repository and the revision under which a task is shown."""
        routes = [route.split(".") for route in self.services.tasks[task_id]["routes"]]
        [(_, _, repository, revision, _)] = [r for r in routes if r[0] == "tc-treeherder"]
        return repository, revision

    def actions(self, group):
        document = json.loads(self.services.artifacts[group]["public/actions.json"])
        check_schema(document, "actions-v1.json")
        return document["actions"]

    def press(self, name, group, given=UNCHANGED, task_id=None):
        """Triggers an action of a decision task from the dialogue "Custom Action"."""
        action_id = self.trigger(name, group, given, task_id)
        self.run(action_id)
        return action_id

    def trigger(self, name, group, given=UNCHANGED, task_id=None):
        """Does the same, but leaves the action's task pending."""
        action = self._find(name, group, task_id)
        if given is UNCHANGED:
            given = prefilled(action.get("schema"))
        if "schema" in action:
            jsonschema.Draft7Validator(action["schema"]).validate(given)
        context = {"input": given, "taskId": task_id, "taskGroupId": group}
        payload = jsone.render(action["hookPayload"], context)

        hook = action["hookGroupId"], action["hookId"]
        decision = self.services.definition([], None, group)
        expanded = self.services.expand_scopes([], decision["scopes"])
        lacking = roles.missing(expanded, [[f"in-tree:hook-action:{'/'.join(hook)}"]])
        assert not lacking, f"Action is misconfigured: the decision task lacks {lacking}"
        return self.services.trigger(self.services.clients["maintainer"], payload, *hook)["taskId"]

    def retrigger_jobs(self, group, task_ids):
        """Presses the Retrigger button, which knows the selected jobs only by their names."""
        names = [self.services.tasks[id_]["metadata"]["name"] for id_ in task_ids]
        request = {"tasks": [name[:_LONGEST_JOB_NAME] for name in names], "times": 1}
        return self.press("retrigger-multiple", group, {"requests": [request]})

    def _find(self, name, group, task_id):
        def applies(action):
            if not task_id:
                return not action["context"]
            tags = self.services.tasks[task_id]["tags"].items()
            return any(context.items() <= tags for context in action["context"])

        return next(a for a in self.actions(group) if a["name"] == name and applies(a))
