"""GitHub and Treeherder, played around the double of the services."""

import json
import shutil
import subprocess

import jsone
import slugid
import yaml

from support.cluster.roles import REPOSITORY_URL
from support.cluster.services import Services, check_schema
from support.cluster.worker import FORK_URL, Worker
from support.project import REPOSITORY


class Deployment(Worker):
    """Its repository is a copy of this one."""

    def __init__(self, folder):
        self.folder = folder
        self.repository = folder / "repository"
        for name in ("pipeline", "taskcluster", "docker", "configs", "toolchains"):
            ignore = shutil.ignore_patterns("__pycache__")
            shutil.copytree(REPOSITORY / name, self.repository / name, ignore=ignore)
        shutil.copy(REPOSITORY / ".taskcluster.yml", self.repository)
        self.git("init", "--initial-branch=main")
        self.base = self.commit()
        self.services = Services(self.repository / ".taskcluster.yml")
        super().__init__()

    def git(self, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        command = ["git", *identity, *arguments]
        return subprocess.check_output(command, cwd=self.repository, text=True).strip()

    def commit(self, branch="main"):
        self.git("checkout", "--quiet", "-B", branch)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message=Change")
        return self.git("rev-parse", "HEAD")

    def push(self, branch="main"):
        event = {
            "ref": f"refs/heads/{branch}",
            "before": self.base,
            "after": self.commit(branch),
            "pusher": {"name": "test", "email": None},
            "repository": {"name": "mtgraph", "html_url": REPOSITORY_URL},
        }
        return self._decide("github-push", event, f"branch:{branch}")

    def pull_request(self, number=7, branch="topic", trusted=True):
        def side(url, ref, sha):
            return {"ref": ref, "sha": sha, "repo": {"html_url": url, "name": url.split("/")[-1]}}

        pull_request = {
            "number": number,
            "user": {"login": "someone[bot]"},
            "base": side(REPOSITORY_URL, "main", self.base),
            "head": side(REPOSITORY_URL if trusted else FORK_URL, branch, self.commit(branch)),
        }
        role = "pull-request" if trusted else "pull-request-untrusted"
        return self._decide(
            f"github-{role}", {"action": "opened", "pull_request": pull_request}, role
        )

    def render(self, tasks_for, event):
        task_id = slugid.nice()
        context = {"tasks_for": tasks_for, "event": event, "as_slugid": lambda name: task_id}
        template = yaml.safe_load(self.services.taskcluster_yml.read_text())
        check_schema(template, "taskcluster-yml-v1.json")
        return jsone.render(template, context)["tasks"]

    def _decide(self, tasks_for, event, role):
        """Returns the id of the decision task, which has run."""
        [task] = self.render(tasks_for, event)
        task_id = task.pop("taskId")
        self.services.create([f"assume:repo:{REPOSITORY_URL[8:]}:{role}"], task, task_id)
        self.run(task_id)
        return task_id

    def actions(self, group):
        document = json.loads(self.services.artifacts[group]["public/actions.json"])
        check_schema(document, "actions-v1.json")
        return document["actions"]

    def press(self, name, group, given=None, task_id=None):
        """Triggers an action as Treeherder does. Returns the id of its task, which has run."""
        tags = self.services.tasks[task_id]["tags"].items() if task_id else None
        action = next(
            action
            for action in self.actions(group)
            if action["name"] == name
            and (
                any(c.items() <= tags for c in action["context"]) if tags else not action["context"]
            )
        )
        context = {"input": given, "taskId": task_id, "taskGroupId": group}
        payload = jsone.render(action["hookPayload"], context)
        hook = action["hookGroupId"], action["hookId"]
        action_id = self.services.trigger(["hooks:*"], payload, *hook)["status"]["taskId"]
        self.run(action_id)
        return action_id

    def created_by(self, task_id):
        """Ids by label."""
        return {
            task["metadata"]["name"]: id_
            for id_, task in self.services.tasks.items()
            if task["extra"].get("parent") == task_id and task["tags"]["kind"] != "action-callback"
        }

    def pretend_completed(self, task_ids):
        for task_id in task_ids:
            self.services.complete(task_id)
