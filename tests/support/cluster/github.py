"""GitHub's events, handled as Taskcluster's github service handles them."""

import jsone
import slugid
import yaml

from support.cluster.services import check_schema
from support.cluster.worker import FORK_URL

NO_COMMIT = "0" * 40


class GitHub:
    """A base class of `Deployment`. Where the service would comment on a failure, this raises."""

    def __init__(self):
        self._builds = {}  # the groups that have not been cancelled, by pull request

    def push(self, branch="main", before=None):
        """Commits all changes. Returns the id of the decision task, which has run."""
        event = self.push_event(branch, before or self.base, self.commit(branch))
        decision = self._create("github-push", event, f"branch:{branch}")
        self.run(decision)
        return decision

    def push_event(self, branch, before, after):
        return {
            "ref": f"refs/heads/{branch}",
            "before": before,
            "after": after,
            "pusher": {"name": "test", "email": None},
            "repository": _repository(self.repository_url),
        }

    def pull_request(self, number=7, branch="topic", trusted=True):
        """Opens a pull request, or pushes to it. Returns the id of the decision task."""
        head_url = self.repository_url if trusted else FORK_URL
        pull_request = {
            "number": number,
            "user": {"login": "someone[bot]"},
            "base": {"ref": "main", "sha": self.base, "repo": _repository(self.repository_url)},
            "head": {"ref": branch, "sha": self.commit(branch), "repo": _repository(head_url)},
        }
        earlier = self._builds.get(number, [])
        event = {"action": "synchronize" if earlier else "opened", "pull_request": pull_request}
        role = "pull-request" if trusted else "pull-request-untrusted"
        decision = self._create(f"github-{role}", event, role)
        held = [
            self._assume("*"),
            "queue:seal-task-group:taskcluster-github/*",
            "queue:cancel-task-group:taskcluster-github/*",
        ]
        for group in earlier:
            self.services.seal_group(held, group)
            self.services.cancel_group(held, group)
        self._builds[number] = [decision]
        self.run(decision)
        return decision

    def rerun_check(self, task_id):
        """Presses Re-run on a task's check."""
        assert "checks" in self.services.tasks[task_id]["routes"]
        self.services.rerun([self._assume("rerun")], None, task_id)

    def render(self, tasks_for, event):
        task_id = slugid.nice()
        context = {"tasks_for": tasks_for, "event": event, "as_slugid": lambda name: task_id}
        template = yaml.safe_load((self.repository / ".taskcluster.yml").read_text())
        check_schema(template, "taskcluster-yml-v1.json")
        return jsone.render(template, context)["tasks"]

    def _create(self, tasks_for, event, role):
        [task] = self.render(tasks_for, event)
        task_id = task.pop("taskId")
        held = [self._assume(role), "queue:route:checks", "queue:scheduler-id:taskcluster-github"]
        self.services.create(held, task, task_id)
        return task_id

    def _assume(self, role):
        return f"assume:repo:{self.repository_url.removeprefix('https://')}:{role}"


def _repository(url):
    return {"html_url": url, "name": url.rpartition("/")[2]}
