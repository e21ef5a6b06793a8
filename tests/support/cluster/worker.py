"""The double of a worker, which runs tasks with Taskgraph's real run-task."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import taskgraph

FORK_URL = "https://github.com/stranger/fork"
_RUN_TASK = Path(taskgraph.__file__).parent / "run-task" / "run-task"
_NEED_A_CONTAINER = ("docker-image", "lint", "test", "wheel")
_RETRIES = 5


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
        retry = self.services.tasks[task_id]["payload"]["onExitStatus"]["retry"]
        for self.attempts[task_id] in range(1, _RETRIES + 2):
            if (status := self.attempt(task_id)) not in retry:
                break
        if status:
            self.services.states[task_id] = "failed"
        else:
            self.services.complete(task_id)

    def attempt(self, task_id):
        with tempfile.TemporaryDirectory(dir=self.folder) as home:
            text = json.dumps(self.services.tasks[task_id]["payload"])
            payload = json.loads(text.replace("/builds/worker", home))
            as_root = ["--user=root", "--group=root"] if os.geteuid() == 0 else []
            result = subprocess.run(
                [sys.executable, _RUN_TASK, *as_root, *payload["command"][1:]],
                env=self._environment(task_id, payload["env"], home),
                cwd=home,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
            for name, artifact in payload["artifacts"].items():
                folder = Path(artifact["path"])
                for path in filter(Path.is_file, folder.rglob("*")):
                    uploaded = f"{name}/{path.relative_to(folder)}"
                    self.services.artifacts[task_id][uploaded] = path.read_bytes()
        self.logs[task_id] = result.stdout
        return result.returncode

    def _environment(self, task_id, own, home):
        assert all(len(value) < 128 << 10 for value in own.values())
        own.pop("MTGRAPH_PIP_REQUIREMENTS", None)  # installed already
        urls = {url for name, url in own.items() if name.endswith("_REPOSITORY")}
        aliases = "".join(f"insteadOf = {url}\n" for url in urls)
        (Path(home) / ".gitconfig").write_text(f'[url "{self.repository}"]\n{aliases}')
        return own | {
            "HOME": home,
            "PATH": f"{Path(sys.executable).parent}:{os.defpath}",
            "TASK_ID": task_id,
            "RUN_ID": str(self.attempts[task_id] - 1),
            "TASKCLUSTER_ROOT_URL": self.services.url,
            "TASKCLUSTER_PROXY_URL": f"{self.services.url}/proxy/{task_id}",
        }
