"""The Hugging Face Hub on loopback: the routes and fields that huggingface_hub reads."""

import contextlib
import hashlib
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

_API = re.compile(r"/api/models/(?P<name>.+?)/(?P<route>revision|tree|discussions)(/(?P<ref>.+))?")
_FILE = re.compile(r"/(?P<name>.+?)/(?P<route>resolve)/(?P<ref>[^/]+)/(?P<path>.+)")


def files_of(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _hash(content):
    return hashlib.sha1(content).hexdigest()


@dataclass
class Repository:
    commits: dict = field(default_factory=dict)  # the files of each
    refs: dict = field(default_factory=dict)
    authors: list = field(default_factory=list)  # of the pull requests

    def commit(self, files, ref="main"):
        """Adds `files` to those of the main branch, and returns the new commit."""
        commit = _hash(repr((len(self.commits), files)).encode())
        self.commits[commit] = self.commits.get(self.refs.get("main"), {}) | files
        self.refs[ref] = commit
        return commit

    def pull_request(self, author, files):
        self.authors.append(author)
        return self.commit(files, f"refs/pr/{len(self.authors)}")


@dataclass
class Hub:
    url: str = ""
    repositories: dict = field(default_factory=dict)
    downloads: list = field(default_factory=list)  # the names of the files that were sent

    def create(self, name):
        return self.repositories.setdefault(name, Repository())

    def answer(self, address):
        """Returns the status, the headers and the body."""
        parts = urlsplit(address)
        asked = _API.fullmatch(parts.path) or _FILE.fullmatch(parts.path)
        if not asked or not (repository := self.repositories.get(asked["name"])):
            return 404, {"X-Error-Code": "RepoNotFound"}, b""
        if asked["route"] == "discussions":
            return 200, {}, _discussions(asked["name"], repository, parse_qs(parts.query))
        ref = unquote(asked["ref"])
        commit = repository.refs.get(ref, ref)
        if (files := repository.commits.get(commit)) is None:
            return 404, {"X-Error-Code": "RevisionNotFound"}, b""
        if asked["route"] == "resolve":
            content = files[unquote(asked["path"])]
            self.downloads.append(unquote(asked["path"]))
            return 200, {"X-Repo-Commit": commit, "ETag": f'"{_hash(content)}"'}, content
        if asked["route"] == "tree":
            body = [
                {"type": "file", "path": path, "size": len(content), "oid": _hash(content)}
                for path, content in files.items()
            ]
        else:
            siblings = [{"rfilename": path} for path in files]
            body = {"id": asked["name"], "sha": commit, "siblings": siblings}
        return 200, {}, json.dumps(body).encode()


def _discussions(name, repository, query):
    found = [
        {
            "num": number,
            "title": "Adding `safetensors` variant of this model",
            "author": {"name": author},
            "createdAt": "2024-01-01T00:00:00.000Z",
            "status": "open",
            "repo": {"name": name, "type": "model"},
            "isPullRequest": True,
        }
        for number, author in enumerate(repository.authors, 1)
        if author in query.get("author", [author])
    ]
    return json.dumps({"count": len(found), "start": 0, "discussions": found[::-1]}).encode()


@contextlib.contextmanager
def serving():
    hub = Hub()

    class Handler(BaseHTTPRequestHandler):
        def log_message(self, *arguments):
            pass

        def do_GET(self):
            status, headers, body = hub.answer(self.path)
            self.send_response(status)
            for name, value in (headers | {"Content-Length": str(len(body))}).items():
                self.send_header(name, value)
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(body)

        do_HEAD = do_GET  # noqa: N815

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        hub.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield hub
        finally:
            server.shutdown()
