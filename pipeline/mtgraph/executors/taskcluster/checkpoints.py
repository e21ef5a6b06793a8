"""Carries a step's checkpoint folder from one Taskcluster run or task to the next.

A worker that is pre-empted may upload nothing, so the folder goes up while the step runs. The
index is told only afterwards, and therefore always points at a whole one.
"""

import dataclasses
import sys
import tarfile
import time
from pathlib import Path

import taskcluster

from mtgraph.config.settings.base import Record
from mtgraph.errors import MtgraphError
from mtgraph.executors.taskcluster import artifacts, client

_KEPT_FOR = "14 days"


class Schedule(Record, frozen=True):
    namespace: str  # in the index; the same for every task of this digest
    upload_every: float  # seconds
    stop_after: float


class CheckpointSync:
    def __init__(self, schedule: Schedule, uploader: artifacts.Uploader, folder: Path) -> None:
        self._schedule = schedule
        self._uploader = uploader
        self._folder = folder
        self._packed = folder.with_name("checkpoint.tar")
        self._began = self._uploaded_at = time.monotonic()
        self._uploads = 0
        self._uploaded: dict[str, int] = {}
        self.has_stopped = False

    def restore(self) -> None:
        self._folder.mkdir(exist_ok=True)
        try:
            with client.calling("look for a checkpoint"):
                found = client.service("Index").findTask(self._schedule.namespace)
        except client.NotFoundError:
            return
        where = found["data"]
        try:
            artifacts.download(found["taskId"], where["artifact"], self._packed, where["run"])
        except client.NotFoundError:
            problem = f"the checkpoint of task {found['taskId']} is no longer kept"
            print(f"warning: {problem}, so the step starts from its beginning", file=sys.stderr)
            return
        with tarfile.open(self._packed) as archive:
            archive.extractall(self._folder, filter="data")
        self._packed.unlink()
        self._uploaded = self._mtimes()
        print(f"took the checkpoint of task {found['taskId']}, run {where['run']}", file=sys.stderr)

    def keep_going(self) -> bool:
        """Upload a new checkpoint if one is due. Return false once that is the last for now."""
        now = time.monotonic()
        is_late = now - self._began >= self._schedule.stop_after
        is_due = is_late or now - self._uploaded_at >= self._schedule.upload_every
        if is_due and self.upload_changes():
            self.has_stopped = is_late
        return not self.has_stopped

    def upload_changes(self) -> bool:
        """Upload the checkpoint if it has changed, and return whether a new one is stored."""
        if (mtimes := self._mtimes()) == self._uploaded:
            return False
        self._uploaded_at = time.monotonic()
        try:
            self._upload(sorted(mtimes))
        except MtgraphError as error:
            print(f"warning: {error}", file=sys.stderr)
            return False
        self._uploaded = mtimes
        return True

    def _mtimes(self) -> dict[str, int]:
        files = (path for path in self._folder.glob("[!.]*") if path.suffix != ".draft")
        return {path.name: path.stat().st_mtime_ns for path in files if path.is_file()}

    def _upload(self, names: list[str]) -> None:
        with tarfile.open(self._packed, "w") as archive:
            for name in names:
                with (self._folder / name).open("rb") as file:  # stays whole if it is replaced
                    archive.addfile(archive.gettarinfo(arcname=name, fileobj=file), file)
        self._uploads += 1
        artifact = f"public/checkpoints/{self._uploads}.tar"
        expires = min(taskcluster.fromNowJSON(_KEPT_FOR), self._uploader.expires)
        uploader = dataclasses.replace(self._uploader, expires=expires)
        uploader.upload(self._packed, artifact)
        entry = {"taskId": uploader.task_id, "rank": int(time.time()), "expires": expires}
        entry["data"] = {"run": uploader.run, "artifact": artifact}
        with client.calling("index a checkpoint"):
            client.service("Index").insertTask(self._schedule.namespace, entry)
        self._packed.unlink()
