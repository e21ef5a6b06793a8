"""The double of the queue's artifact endpoints, and of the S3 bucket behind them.

It follows Taskcluster's services/queue/src/artifacts.js. The queue knows an artifact from the
moment it is created, whether or not its content ever reaches the bucket.
"""

import functools
import gzip
import re
import threading
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.cluster.routing import RefusedError, route

_REQUIRED_FIELDS = {"storageType", "expires", "contentType"}


@dataclass
class Run:
    is_running: bool = True
    records: dict = field(default_factory=dict)  # what the queue knows, by name
    contents: dict = field(default_factory=dict)  # what the bucket holds, decoded, by name


@dataclass
class Record:
    name: str
    request: dict
    run: Run
    accepts: Callable  # of a name and a size
    encoding: str | None = None
    key: str = field(default_factory=lambda: uuid.uuid4().hex)


class Artifacts:
    """A base class of `Services`, which supplies `tasks`, `states` and `require`."""

    def __init__(self):
        self.artifacts = {}  # by task, the contents of its latest run
        self.runs = {}
        self.most_upload_bytes = 5 << 30
        self.failing_uploads = []  # parts of names; each entry makes one upload fail

    def start_run(self, task_id):
        """Returns the new run's id."""
        runs = self.runs.setdefault(task_id, [])
        runs.append(Run())
        self.artifacts[task_id] = runs[-1].contents
        return len(runs) - 1

    def end_run(self, task_id):
        self.runs[task_id][-1].is_running = False

    def runs_of(self, task_id):
        """A task that a test completed without running it has uploaded its declared files."""
        if task_id not in self.runs and self.states[task_id] == "completed":
            run = self.start_run(task_id)
            task = self.tasks[task_id]
            request = {"storageType": "s3", "expires": task["expires"], "contentType": "text/plain"}
            for name, declared in task["payload"].get("artifacts", {}).items():
                if declared["type"] == "file":
                    self._record(task_id, run, name, request).run.contents[name] = b"pretended"
            self.end_run(task_id)
        return self.runs.get(task_id, [])

    @route("GET", r"queue/v1/task/([\w-]+)/artifacts/(.+)")
    def artifact(self, held, _, task_id, name):
        return self.artifact_of_run(held, None, task_id, -1, name)

    @route("GET", r"queue/v1/task/([\w-]+)/runs/(\d+)/artifacts/(.+)")
    def artifact_of_run(self, held, _, task_id, run, name):
        self.require(held, [f"queue:get-artifact:{name}"])
        try:
            record = self.runs_of(task_id)[int(run)].records[name]
        except LookupError:
            raise RefusedError(404, f"no artifact {name}") from None
        return {"storageType": "s3", "url": _bucket().url_of(record)}

    @route("POST", r"queue/v1/task/([\w-]+)/runs/(\d+)/artifacts/(.+)")
    def create_artifact(self, held, request, task_id, run, name):
        self.require(held, [f"queue:create-artifact:{task_id}/{run}"])
        if not re.fullmatch(r"[\x20-\x7e]+", name):
            raise RefusedError(400, "an artifact's name must be printable ASCII")
        if request.keys() - {"contentLength"} != _REQUIRED_FIELDS:
            raise RefusedError(400, f"not a request for an S3 artifact: {request}")
        if int(run) >= len(self.runs.get(task_id, [])):
            raise RefusedError(400, "run not found")
        if request["expires"] > self.tasks[task_id]["expires"]:
            raise RefusedError(400, "an artifact cannot outlive its task")
        if not self.runs[task_id][int(run)].is_running:
            raise RefusedError(409, "the run is resolved")
        record = self._record(task_id, int(run), name, request)
        return request | {"putUrl": _bucket().url_of(record)}

    def _record(self, task_id, run_id, name, request):
        """A request can be repeated, with the same type and no earlier expiry."""
        run = self.runs[task_id][run_id]
        record = run.records.setdefault(name, Record(name, request, run, self._accepts))
        first = record.request
        if first["contentType"] != request["contentType"] or first["expires"] > request["expires"]:
            raise RefusedError(409, f"{name} exists already, with other properties")
        return record

    def _accepts(self, name, size):
        if size > self.most_upload_bytes:
            raise RefusedError(400, "EntityTooLarge")
        if failure := next((part for part in self.failing_uploads if part in name), None):
            self.failing_uploads.remove(failure)
            raise RefusedError(500, "InternalError")


class _Bucket(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _BucketHandler)
        self.records = {}
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def url_of(self, record):
        self.records[record.key] = record
        return f"http://127.0.0.1:{self.server_port}/{record.key}"


_bucket = functools.cache(_Bucket)  # one serves all the deployments of a test process


class _BucketHandler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_PUT(self):
        record = self.server.records[self.path[1:]]
        if "Content-Length" not in self.headers:
            return self._answer(501)
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.headers["Content-Type"] != record.request["contentType"]:
            return self._answer(403)  # the type is part of the address's signature
        try:
            record.accepts(record.name, len(body))
        except RefusedError as error:
            return self._answer(error.status, str(error).encode())
        record.encoding = self.headers["Content-Encoding"]
        is_compressed = record.encoding == "gzip"
        record.run.contents[record.name] = gzip.decompress(body) if is_compressed else body
        return self._answer(200)

    def do_GET(self):
        """The encoding is that of the upload, whatever the client accepts."""
        record = self.server.records[self.path[1:]]
        if (content := record.run.contents.get(record.name)) is None:
            return self._answer(404, b"NoSuchKey")
        headers = {"Content-Type": record.request["contentType"]}
        if record.encoding == "gzip":
            content, headers["Content-Encoding"] = gzip.compress(content, 1), "gzip"
        return self._answer(200, content, headers)

    def _answer(self, status, body=b"", headers=None):
        self.send_response(status)
        for name, value in ({"Content-Length": str(len(body))} | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
