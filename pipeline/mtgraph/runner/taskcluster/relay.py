"""Carries a step's checkpoint folder from one Taskcluster run or task to the next.

A worker that is pre-empted may upload nothing, so the folder goes up while the step runs. The
index is told only afterwards, and therefore always points at a whole one.
"""

import os
import sys
import tarfile
import time
from pathlib import Path

import requests
import taskcluster

from mtgraph.config.settings.base import Record
from mtgraph.errors import MtgraphError
from mtgraph.runner.taskcluster import deployment

_KEPT_FOR = "14 days"
_TYPE = "application/x-tar"
_TIMEOUT_SECONDS = 600


class Terms(Record, frozen=True):
    namespace: str  # in the index; the same for every task of this digest
    upload_every: float  # seconds
    stop_after: float


class Relay:
    def __init__(self, terms: Terms, task_id: str, folder: Path) -> None:
        self._terms = terms
        self._task_id = task_id
        self._folder = folder
        self._packed = folder.with_name("checkpoint.tar")
        self._began = self._uploaded_at = time.monotonic()
        self._uploads = 0
        self._uploaded: dict[str, int] = {}
        self.has_stopped = False

    def restore(self) -> None:
        self._folder.mkdir(exist_ok=True)
        try:
            with deployment.calling("look for a checkpoint"):
                found = deployment.client("Index").findTask(self._terms.namespace)
            where = found["data"]
            deployment.download(found["taskId"], where["artifact"], self._packed, where["run"])
        except deployment.NotFoundError:
            return
        with tarfile.open(self._packed) as archive:
            archive.extractall(self._folder, filter="data")
        self._packed.unlink()
        self._uploaded = self._stamps()
        print(f"took the checkpoint of task {found['taskId']}, run {where['run']}", file=sys.stderr)

    def keep_going(self) -> bool:
        """No, once the time is up and a new checkpoint is safe."""
        now = time.monotonic()
        is_late = now - self._began >= self._terms.stop_after
        is_due = is_late or now - self._uploaded_at >= self._terms.upload_every
        if is_due and (stamps := self._stamps()) != self._uploaded:
            self._uploaded_at = now
            try:
                self._upload(list(stamps))
            except MtgraphError as error:
                print(f"warning: {error}", file=sys.stderr)
            else:
                self._uploaded, self.has_stopped = stamps, is_late
        return not self.has_stopped

    def _stamps(self) -> dict[str, int]:
        files = (path for path in self._folder.glob("[!.]*") if path.suffix != ".draft")
        return {path.name: path.stat().st_mtime_ns for path in files if path.is_file()}

    def _upload(self, names: list[str]) -> None:
        with tarfile.open(self._packed, "w") as archive:
            for name in names:
                with (self._folder / name).open("rb") as file:  # stays whole if it is replaced
                    archive.addfile(archive.gettarinfo(arcname=name, fileobj=file), file)
        self._uploads += 1
        run, artifact = int(os.environ["RUN_ID"]), f"public/checkpoints/{self._uploads}.tar"
        expires = taskcluster.fromNowJSON(_KEPT_FOR)
        request = {"storageType": "s3", "expires": expires, "contentType": _TYPE}
        with deployment.calling("upload a checkpoint"), self._packed.open("rb") as packed:
            place = deployment.client("Queue").createArtifact(self._task_id, run, artifact, request)
            requests.put(
                place["putUrl"], packed, headers={"Content-Type": _TYPE}, timeout=_TIMEOUT_SECONDS
            ).raise_for_status()
            entry = {"taskId": self._task_id, "rank": int(time.time()), "expires": expires}
            deployment.client("Index").insertTask(
                self._terms.namespace, entry | {"data": {"run": run, "artifact": artifact}}
            )
        self._packed.unlink()
