"""The files in `runs/ID/slurm/`, which a run's jobs share with the command that follows them.

order.json       the graph as it was submitted
LABEL.json       how that task ended
LABEL.jsonl      its events, while it runs
LABEL.out        what Slurm and the job itself printed
released         exists once the jobs may run
held-back.json   the labels of the tasks for which Slurm's queue has had no room yet
"""

import functools
import os
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from mtgraph import versioned
from mtgraph.errors import DataError
from mtgraph.executors.slurm.requests import Request
from mtgraph.history.outcome import Outcome
from mtgraph.history.record import RunRecord, write_whole
from mtgraph.locks import wait_for_lock
from mtgraph.store import full_disks
from mtgraph.store.shared_cache import Access
from mtgraph.store.store import Store

FORMAT = 1
# A network file system can take this long to show one node what another has written.
NFS_DELAY_SECONDS = 90

T = TypeVar("T")


class SubmittedRun(msgspec.Struct, frozen=True):
    format: int
    graph: str  # a digest, by which the same command finds its run again
    about: dict[str, Any]  # the heading of the run record
    planned: list[Outcome]
    requests: dict[str, Request]  # by label, of the tasks that have jobs
    tracking: dict[str, str]
    shared: Access | None


class RunState:
    def __init__(self, run_folder: Path) -> None:
        self.run = run_folder.name
        self.folder = run_folder / "slurm"
        self.store = Store(run_folder.parents[1])
        self.released = self.folder / "released"
        self._held_back_file = self.folder / "held-back.json"
        self._submitted_file = self.folder / "order.json"

    @property
    def exists(self) -> bool:
        return self._submitted_file.exists()

    def events(self, label: str) -> Path:
        return self.folder / f"{label}.jsonl"

    def output(self, label: str) -> Path:
        return self.folder / f"{label}.out"

    def write_submitted(self, submitted: SubmittedRun) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        _write(self._submitted_file, submitted)
        self.submitted = submitted

    @functools.cached_property
    def submitted(self) -> SubmittedRun:
        text = self._submitted_file.read_bytes()
        try:
            versioned.decode(text, dict, FORMAT, self._submitted_file)
            return _decode(text, SubmittedRun)
        except msgspec.DecodeError as error:
            raise DataError(f"{self._submitted_file} is damaged: {error}") from None

    def held_back(self) -> list[str]:
        """Return the labels of the tasks that are still to be submitted, parents first."""
        try:
            return _decode(self._held_back_file.read_bytes(), list[str])
        except FileNotFoundError:
            return []
        except msgspec.DecodeError as error:
            raise DataError(f"{self._held_back_file} is damaged: {error}") from None

    def hold_back(self, labels: list[str]) -> None:
        _write(self._held_back_file, labels)

    def write_outcome(self, outcome: Outcome) -> None:
        _write(self._result(outcome.task.label), outcome)

    def remove_outcome(self, label: str) -> None:
        self._result(label).unlink(missing_ok=True)

    def outcome(self, planned: Outcome) -> Outcome:
        """Return the outcome that the task's job has written, or else the planned one."""
        path = self._result(planned.task.label)
        if planned.state != "pending":
            return planned
        try:
            return _decode(path.read_bytes(), Outcome)
        except FileNotFoundError:
            return planned
        except msgspec.DecodeError as error:
            raise DataError(f"{path} is damaged: {error}") from None

    def record(self) -> RunRecord:
        return RunRecord(self.folder.parent, self.submitted.about)

    def update_record(self) -> None:
        with wait_for_lock(self.store.lock(self.run)):
            self.record().write(map(self.outcome, self.submitted.planned))

    def _result(self, label: str) -> Path:
        return self.folder / f"{label}.json"


def _write(path: Path, value: object) -> None:
    with full_disks.writing("the run's record", path.parent):
        write_whole(path, msgspec.json.encode(value, enc_hook=os.fspath))


def _decode(text: bytes, kind: type[T]) -> T:
    return msgspec.json.decode(text, type=kind, dec_hook=lambda _, name: Path(name))
