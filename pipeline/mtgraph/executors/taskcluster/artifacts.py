"""Uploads and downloads Taskcluster artifacts of any size.

A task uploads its own results, because the worker does not fail a task whose artifacts it could
not upload (d2g marks them all as optional). A file that is too large for one request to the
storage travels as `NAME.part-0001`, `NAME.part-0002` and so on, which `NAME.parts.json` lists.
"""

import functools
import mimetypes
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
import requests
from taskcluster.retry import retry

from mtgraph import digest, versioned
from mtgraph.config.settings.base import Record
from mtgraph.errors import MtgraphError, TransientError
from mtgraph.executors.taskcluster import client

_PARTS_FORMAT = 1
_PARTS_SUFFIX = ".parts.json"
_DOWNLOAD_RETRIES = 5
_TIMEOUT_SECONDS = 300  # of silence
_CHUNK_BYTES = 1 << 20
_TYPES_BY_SUFFIX = {".jsonl": "application/jsonl", ".log": "text/plain", ".md": "text/markdown"}


class UploadLimits(Record, frozen=True):
    """When a file is split, and how often a failed request is repeated."""

    most_bytes: int = 5 << 30  # the most that S3 takes in one request
    part_bytes: int = 1 << 30
    retries: int = 12  # with pauses that add up to about two and a half minutes


class _PartList(Record, frozen=True):
    format: int
    parts: list[str]  # what each part adds to the artifact's name
    sha256: str  # of the whole file


@dataclass(frozen=True)
class _FileRange:
    """A request body that has a known length, is read in chunks, and can be sent again."""

    path: Path
    start: int
    size: int

    def __len__(self) -> int:
        return self.size

    def __iter__(self) -> Iterator[bytes]:
        with self.path.open("rb") as file:
            file.seek(self.start)
            for done in range(0, self.size, _CHUNK_BYTES):
                yield file.read(min(_CHUNK_BYTES, self.size - done))


@dataclass(frozen=True)
class Uploader:
    """Adds artifacts to one run of a task, while that run lasts."""

    task_id: str
    run: int
    expires: str
    limits: UploadLimits

    def upload(self, path: Path, name: str) -> None:
        """Returns only when the storage holds the whole file."""
        size = path.stat().st_size
        if size <= self.limits.most_bytes:
            self._put(name, _FileRange(path, 0, size))
            return
        parts = []
        for number, start in enumerate(range(0, size, self.limits.part_bytes), start=1):
            parts.append(f".part-{number:04}")
            body = _FileRange(path, start, min(self.limits.part_bytes, size - start))
            self._put(name + parts[-1], body)
        # The list goes last, so that whoever finds it finds all the parts.
        listed = _PartList(_PARTS_FORMAT, parts, digest.of_file(path))
        self._put(name + _PARTS_SUFFIX, msgspec.json.encode(listed))

    def address(self, name: str, size: int) -> str:
        """Says where people find an uploaded file of this size."""
        run = f"{client.root_url()}/api/queue/v1/task/{self.task_id}/runs/{self.run}"
        url = f"{run}/artifacts/{name}"
        return url if size <= self.limits.most_bytes else f"in the parts of {url}{_PARTS_SUFFIX}"

    def _put(self, name: str, body: _FileRange | bytes) -> None:
        content_type = _content_type(name)
        request = {"storageType": "s3", "expires": self.expires, "contentType": content_type}

        def put() -> None:
            # The queue answers a repeated request with a fresh address, should the last be stale.
            with client.calling(f"create the artifact {name}"):
                queue = client.service("Queue")
                place = queue.createArtifact(self.task_id, self.run, name, request)
            try:
                response = requests.put(
                    place["putUrl"],
                    body if len(body) else b"",  # S3 refuses a body of unstated length
                    headers={"Content-Type": content_type},
                    timeout=_TIMEOUT_SECONDS,
                )
            except requests.RequestException as error:
                # Its text holds the signed address, which must stay out of a public log.
                raise TransientError(f"cannot upload {name}: {type(error).__name__}") from None
            if not response.ok:  # S3 answers even an idle connection with 400, so all are retried
                answer = f"{response.status_code} {response.reason}"
                raise TransientError(f"cannot upload {name}: the storage answered {answer}")

        _with_retries(self.limits.retries, put)


def download(task_id: str, name: str, path: Path, run: int | None = None) -> None:
    """Fetches an artifact, whole or in parts, from the task's last run unless one is named."""
    try:
        _download_pieces(task_id, run, [name], path)
        return
    except client.NotFoundError as error:
        try:
            _download_pieces(task_id, run, [name + _PARTS_SUFFIX], path)
        except client.NotFoundError:
            raise error from None
    listed = versioned.decode(path.read_bytes(), _PartList, _PARTS_FORMAT, name + _PARTS_SUFFIX)
    try:
        _download_pieces(task_id, run, [name + part for part in listed.parts], path)
    except client.NotFoundError as error:  # not the same as an artifact that never existed
        raise MtgraphError(f"a part of {name} is missing: {error}") from None
    if digest.of_file(path) != listed.sha256:
        raise TransientError(f"{name} from task {task_id} arrived damaged")


def _download_pieces(task_id: str, run: int | None, names: list[str], path: Path) -> None:
    with path.open("wb") as file:
        for name in names:
            fetch = functools.partial(_download_at, task_id, run, name, file, file.tell())
            _with_retries(_DOWNLOAD_RETRIES, fetch)


def _download_at(task_id: str, run: int | None, name: str, file: BinaryIO, offset: int) -> None:
    queue = client.service("Queue")
    if run is None:
        url = queue.buildUrl("getLatestArtifact", task_id, name)
    else:
        url = queue.buildUrl("getArtifact", task_id, run, name)
    file.seek(offset)
    file.truncate()
    with (
        client.calling(f"fetch {name} from task {task_id}"),
        requests.get(url, stream=True, timeout=_TIMEOUT_SECONDS) as response,
    ):
        response.raise_for_status()
        file.writelines(response.iter_content(_CHUNK_BYTES))


def _with_retries(retries: int, action: Callable[[], None]) -> None:
    def attempt(retry_for: Callable[[Exception], Any]) -> None:
        try:
            action()
        except TransientError as error:
            retry_for(error)

    retry(retries, attempt)


def _content_type(name: str) -> str:
    """The type lets a browser show a report. Compressed files are plain bytes."""
    guessed, compression = mimetypes.guess_type(name)
    known = _TYPES_BY_SUFFIX.get(Path(name).suffix) or (None if compression else guessed)
    return known or "application/octet-stream"
