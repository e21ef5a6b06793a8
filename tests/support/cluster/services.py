"""A loopback double of the queue, index and secrets calls that mtgraph and Taskgraph make."""

import json
import os
import re
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import jsonschema

from support.cluster import roles
from support.cluster.administration import Administration
from support.cluster.artifacts import Artifacts
from support.cluster.routing import ROUTES, RefusedError, route


def check_schema(document, name):
    if folder := os.environ.get("MTGRAPH_TEST_DATA"):
        jsonschema.validate(document, json.loads((Path(folder) / "schemas" / name).read_text()))


class Services(Artifacts, Administration):
    def __init__(self):
        Artifacts.__init__(self)
        Administration.__init__(self)
        self.schedulers, self.sealed = {}, set()  # of the task groups
        self.clients = {}  # scopes by client id
        self.tasks, self.states, self.index = {}, {}, {}
        self.index_data, self.secrets = {}, {}
        self.outages = []  # parts of paths whose next request is answered with a 503
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.services = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def require(self, held, *needed):
        if lacking := roles.missing(roles.expand(held, self.roles), needed):
            raise RefusedError(403, f"missing scopes: {lacking}")

    def complete(self, task_id):
        self.states[task_id] = "completed"
        for name in self.tasks[task_id]["routes"]:
            if name.startswith("index."):
                self.index[name.removeprefix("index.")] = task_id

    @route("PUT", r"queue/v1/task/([\w-]+)")
    def create(self, held, task, task_id):
        self.require(held, *roles.needed_to_create(task))
        task = {"taskGroupId": task_id, "dependencies": [], "tags": {}} | task
        try:
            check_schema(task, "create-task-request.json")
            check_schema(task["payload"], "docker-worker-payload.json")
            check_schema(task["extra"]["treeherder"], "task-treeherder-config.json")
            self._check_limits(task)
        except (jsonschema.ValidationError, AssertionError) as error:
            raise RefusedError(400, str(error)) from None
        group = task["taskGroupId"]
        if self.schedulers.setdefault(group, task["schedulerId"]) != task["schedulerId"]:
            raise RefusedError(409, f"the group {group} has another scheduler")
        if group in self.sealed:
            raise RefusedError(409, f"the group {group} is sealed")
        self.tasks[task_id], self.states[task_id] = task, "pending"
        self.artifacts[task_id] = {}
        return self.status(held, None, task_id)

    def _check_limits(self, task):
        created, deadline = (datetime.fromisoformat(task[key]) for key in ("created", "deadline"))
        assert deadline - created <= timedelta(days=5)
        assert task["deadline"] <= task["expires"]
        assert task["payload"]["maxRunTime"] <= 24 * 3600
        pool = self.pools["{provisionerId}/{workerType}".format(**task)]
        d2g = pool["config"]["workerConfig"]["genericWorker"]["config"]["d2gConfig"]
        assert d2g["enableD2G"]
        assert d2g["allowGPUs"] == task["workerType"].startswith("gpu")
        assert d2g["allowHostSharedMemory"] or "capabilities" not in task["payload"]
        for parent in task.get("dependencies", []):
            assert self.tasks[parent]["expires"] >= task["deadline"], "a parent expires too soon"

    @route("GET", r"queue/v1/task/([\w-]+)")
    def definition(self, held, _, task_id):
        self.require(held, [f"queue:get-task:{task_id}"])
        return self.tasks[task_id]

    @route("POST", r"queue/v1/tasks")
    def definitions(self, held, body):
        known = [id_ for id_ in body["taskIds"] if id_ in self.tasks]
        return {"tasks": [{"taskId": i, "task": self.definition(held, None, i)} for i in known]}

    @route("GET", r"queue/v1/task/([\w-]+)/status")
    def status(self, held, _, task_id):
        self.require(held, [f"queue:status:{task_id}"])
        expires = self.tasks[task_id]["expires"]
        return {"status": {"taskId": task_id, "state": self.states[task_id], "expires": expires}}

    @route("POST", r"queue/v1/tasks/status")
    def statuses(self, held, body):
        known = [id_ for id_ in body["taskIds"] if id_ in self.tasks]
        return {"statuses": [{"taskId": i, **self.status(held, None, i)} for i in known]}

    @route("POST", r"queue/v1/task/([\w-]+)/cancel")
    def cancel(self, held, _, task_id):
        self._require_before_deadline(held, "cancel", task_id)
        self._cancel(task_id)
        return self.status(held, None, task_id)

    @route("POST", r"queue/v1/task/([\w-]+)/rerun")
    def rerun(self, held, _, task_id):
        self._require_before_deadline(held, "rerun", task_id)
        self.states[task_id] = "pending"
        return self.status(held, None, task_id)

    def _require_before_deadline(self, held, verb, task_id):
        task = self.tasks[task_id]
        scope = f"queue:{verb}-task:{task['schedulerId']}/{task['taskGroupId']}/{task_id}"
        self.require(held, [scope])
        if datetime.fromisoformat(task["deadline"]) < datetime.now(UTC):
            raise RefusedError(409, f"task {task_id} is past its deadline")

    def _cancel(self, task_id):
        if self.states[task_id] not in ("completed", "failed"):
            self.states[task_id] = "exception"

    def seal_group(self, held, group):
        self.require(held, [f"queue:seal-task-group:{self.schedulers[group]}/{group}"])
        self.sealed.add(group)

    def cancel_group(self, held, group):
        if group not in self.sealed:
            raise RefusedError(409, f"the group {group} is not sealed")
        self.require(held, [f"queue:cancel-task-group:{self.schedulers[group]}/{group}"])
        for member in self.group(held, None, group)["tasks"]:
            self._cancel(member["status"]["taskId"])

    @route("GET", r"queue/v1/task-group/([\w-]+)/list")
    def group(self, held, _, group):
        self.require(held, [f"queue:list-task-group:{group}"])
        members = [(i, task) for i, task in self.tasks.items() if task["taskGroupId"] == group]
        return {
            "schedulerId": self.schedulers[group],
            "tasks": [{"task": task, **self.status(held, None, i)} for i, task in members],
        } | ({"sealed": datetime.now(UTC).isoformat()} if group in self.sealed else {})

    @route("GET", r"secrets/v1/secret/(.+)")
    def secret(self, held, _, name):
        self.require(held, [f"secrets:get:{name}"])
        return {"secret": self.secrets[name]}

    @route("PUT", r"index/v1/task/(.+)")
    def insert(self, held, entry, namespace):
        self.require(held, [f"index:insert-task:{namespace}"])
        self.index[namespace], self.index_data[namespace] = entry["taskId"], entry["data"]
        return entry

    @route("GET", r"index/v1/task/(.+)")
    def find(self, held, _, namespace):
        self.require(held, [f"index:find-task:{namespace}"])
        task_id = self.index[namespace]
        return {
            "namespace": namespace,
            "taskId": task_id,
            "data": self.index_data.get(namespace, {}),
            "expires": self.tasks[task_id]["expires"],
        }

    @route("POST", r"index/v1/tasks/indexes")
    def find_many(self, held, body):
        return {"tasks": [self.find(held, None, n) for n in body["indexes"] if n in self.index]}

    @route("GET", r"index/v1/tasks/(.+)")
    def list_namespace(self, held, _, namespace):
        self.require(held, [f"index:list-tasks:{namespace}"])
        inside = [name for name in self.index if name.rpartition(".")[0] == namespace]
        return {"tasks": [self.find(held, None, name) for name in inside]}


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def _handle(self):
        services = self.server.services
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        proxy, _, path = unquote(urlsplit(self.path).path).partition("/api/")
        try:
            if outage := next((part for part in services.outages if part in path), None):
                services.outages.remove(outage)
                raise RefusedError(503, "out of service")
            answer = self._dispatch(services, self._scopes(services, proxy), body, path)
            status = 303 if isinstance(answer, dict) and "url" in answer else 200
        except RefusedError as error:
            status, answer = error.status, {"message": str(error)}
        except KeyError as error:
            status, answer = 404, {"message": f"not found: {error}"}

        data = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
        self.send_response(status)
        if status == 303:
            self.send_header("Location", answer["url"])
        if not isinstance(answer, bytes):
            self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PUT = _handle  # noqa: N815

    def _scopes(self, services, proxy):
        """A task's proxy is a path of its own. Other callers name their client in a header."""
        if proxy:
            if (task_id := proxy.removeprefix("/proxy/")) in services.clients:
                return services.clients[task_id]  # for tc-admin, whose root URL can have no port
            return [*services.tasks[task_id]["scopes"], f"queue:create-artifact:{task_id}/*"]
        client = re.search(r'id="(.*?)"', self.headers.get("Authorization", ""))
        return services.clients[client[1]] if client else []

    def _dispatch(self, services, held, body, path):
        for method, pattern, handler in ROUTES:
            if method == self.command and (match := pattern.fullmatch(path)):
                given = body if path.startswith("storage/") else json.loads(body or "null")
                return handler(services, held, given, *match.groups())
        raise RefusedError(400, f"the double lacks {self.command} {path}")
