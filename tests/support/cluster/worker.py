"""The double of a worker, which runs tasks with Taskgraph's real run-task and no container.

It follows generic-worker (artifact_feature.go, main.go) and its translation of docker-worker
payloads (tools/d2g/d2g.go).
"""

import contextlib
import gzip
import json
import mimetypes
import os
import subprocess
import sys
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

import requests
import taskgraph

from support.cluster.routing import RefusedError

FORK_URL = "https://github.com/stranger/fork"
_RUN_TASK = Path(taskgraph.__file__).parent / "run-task" / "run-task"
_NEED_A_CONTAINER = ("docker-image", "lint", "test", "test-gpu", "wheel")
_RETRIES = 5
_NOT_GZIPPED = (".gz", ".npz", ".png", ".whl", ".xz", ".zip", ".zst")
_LEEWAY = timedelta(seconds=1)
_AWKWARD_FOLDER = 'it\'s a "scratch" folder, %s [*] ü ' + "x" * 170


class Worker:
    """A base class of `Deployment`, which supplies `folder`, `repository` and `services`."""

    def __init__(self):
        self.logs, self.attempts = {}, {}

    def work(self, task_ids):
        """Runs those of the tasks that become ready."""
        tasks, states = self.services.tasks, self.services.states
        while ready := [
            id_
            for id_ in task_ids
            if states[id_] == "pending"
            and all(states[parent] == "completed" for parent in tasks[id_]["dependencies"])
        ]:
            for task_id in ready:
                if tasks[task_id]["tags"]["kind"] in _NEED_A_CONTAINER:
                    self.services.complete(task_id)
                else:
                    self.run(task_id)

    def run(self, task_id):
        """Runs a task until it is resolved, with the queue's retries."""
        task = self.services.tasks[task_id]
        try:
            self._check_payload(task)
            self._load_image(task["payload"]["image"])
        except (RefusedError, requests.HTTPError) as error:
            self.logs[task_id], self.services.states[task_id] = str(error), "exception"
            return
        retry = task["payload"].get("onExitStatus", {}).get("retry", [])
        for _ in range(task.get("retries", _RETRIES) + 1):
            if (status := self.attempt(task_id)) not in retry:
                break
        if status:
            self.services.states[task_id] = "exception" if status in retry else "failed"
        else:
            self.services.complete(task_id)

    def attempt(self, task_id):
        """Makes one run of a task, and returns the exit status of its command."""
        run = self.services.start_run(task_id)
        self.attempts[task_id] = run + 1
        with tempfile.TemporaryDirectory(dir=self.folder) as home:
            text = json.dumps(self.services.tasks[task_id]["payload"])
            payload = json.loads(text.replace("/builds/worker", json.dumps(home)[1:-1]))
            as_root = ["--user=root", "--group=root"] if os.geteuid() == 0 else []
            result = subprocess.run(
                [sys.executable, _RUN_TASK, *as_root, *payload["command"][1:]],
                env=self._environment(task_id, run, payload, Path(home)),
                cwd=home,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                timeout=payload["maxRunTime"],
            )
            for name, declared in payload.get("artifacts", {}).items():
                for path in _files_of(declared):
                    within = path.relative_to(declared["path"])
                    self._upload(task_id, run, str(name / within), path, declared.get("expires"))
        self.services.end_run(task_id)
        self.logs[task_id] = result.stdout
        return result.returncode

    def _check_payload(self, task):
        """What the worker refuses as a malformed payload."""
        payload = task["payload"]
        for device in payload.get("capabilities", {}).get("devices", {}):
            scope = f"docker-worker:capability:device:{device}"
            pool = f"{task['provisionerId']}/{task['workerType']}"
            self.services.require(task["scopes"], [scope, f"{scope}:{pool}"])
        deadline, expires = (datetime.fromisoformat(task[key]) for key in ("deadline", "expires"))
        for name, declared in payload.get("artifacts", {}).items():
            own = datetime.fromisoformat(declared.get("expires", task["expires"]))
            if not deadline - _LEEWAY <= own <= expires + _LEEWAY:
                raise RefusedError(400, f"{name} expires before the deadline or after the task")

    def _load_image(self, image):
        if isinstance(image, dict) and image["type"] == "task-image":
            found = self.services.artifact([], None, image["taskId"], image["path"])
            requests.get(found["url"], timeout=60).raise_for_status()

    def _upload(self, task_id, run, name, path, expires):
        """d2g makes every artifact optional, so no failure here changes the task's result."""
        content_type = mimetypes.types_map.get(path.suffix, "application/octet-stream")
        request = {
            "storageType": "s3",
            "expires": expires or self.services.tasks[task_id]["expires"],
            "contentType": content_type,
        }
        body, headers = path.read_bytes(), {"Content-Type": content_type}
        if path.suffix not in _NOT_GZIPPED:
            body, headers["Content-Encoding"] = gzip.compress(body, 1), "gzip"
        with contextlib.suppress(RefusedError):
            scopes = [f"queue:create-artifact:{task_id}/{run}"]
            place = self.services.create_artifact(scopes, request, task_id, run, name)
            requests.put(place["putUrl"], body, headers=headers, timeout=60)

    def _environment(self, task_id, run, payload, home):
        own = {k: v for k, v in payload["env"].items() if not k.endswith("_PIP_REQUIREMENTS")}
        assert all(len(value) < 128 << 10 for value in own.values())
        # A clone of a plain path would also bring the commits that no branch leads to any more.
        urls = {url for name, url in own.items() if name.endswith("_REPOSITORY")}
        aliases = "".join(f"insteadOf = {url}\n" for url in urls)
        (home / ".gitconfig").write_text(f'[url "{self.repository.as_uri()}"]\n{aliases}')
        (scratch := home / _AWKWARD_FOLDER).mkdir()
        if payload.get("features", {}).get("taskclusterProxy"):
            own["TASKCLUSTER_PROXY_URL"] = f"{self.services.url}/proxy/{task_id}"
        return own | {
            "HOME": str(home),
            "PATH": f"{Path(sys.executable).parent}:{os.defpath}",
            "TMPDIR": str(scratch),
            "TASK_ID": task_id,
            "TASK_GROUP_ID": self.services.tasks[task_id]["taskGroupId"],
            "RUN_ID": str(run),
            "TASKCLUSTER_ROOT_URL": self.services.url,
        }


def _files_of(declared):
    path = Path(declared["path"])
    return filter(Path.is_file, [path] if declared["type"] == "file" else sorted(path.rglob("*")))
