"""Follows a run's jobs. They need no one to do so."""

import math
import os
import re
import threading
import time
from pathlib import Path

from mtgraph.errors import MtgraphError
from mtgraph.events import EventReader
from mtgraph.executors import scheduler
from mtgraph.executors.machine import Hardware
from mtgraph.executors.observers import Observer
from mtgraph.executors.slurm import submission
from mtgraph.executors.slurm.run_state import SECONDS_TO_SHOW, Board, Order
from mtgraph.history.outcome import INTERRUPTED, Outcome
from mtgraph.plan.graph import Task
from mtgraph.store.full_disks import FullDiskError
from mtgraph.tools import slurm
from mtgraph.tools.slurm import Job

_SECONDS_BETWEEN_LOOKS = 0.5
_SECONDS_BETWEEN_QUESTIONS = 5  # to the controller, which the whole cluster shares
_FATES = {
    "TIMEOUT": "its job ran out of time; raise slurm.kinds.{kind}.time",
    "OUT_OF_MEMORY": "its job ran out of memory; raise slurm.kinds.{kind}.memory",
    "PREEMPTED": "its job was pre-empted and not requeued; run again to resume",
    "NODE_FAIL": "its node failed; run again to resume",
}

# slurmstepd's lines begin with its name in old versions of Slurm, and with the time in new ones.
_FROM_SLURM = re.compile(r"slurmstepd|error: (\*\*\* (JOB|STEP) |Detected \d+ oom)")
_OUT_OF_MEMORY = re.compile(r"oom[-_]kill")


def last_words(task: Task, output: Path) -> str:
    """Of a job that Slurm no longer knows."""
    lines = list(filter(_FROM_SLURM.search, output.read_text(errors="replace").splitlines()))
    if lines and "DUE TO TIME LIMIT" in lines[-1]:
        return _FATES["TIMEOUT"].format(kind=task.kind)
    if lines and _OUT_OF_MEMORY.search(lines[-1]):
        return _FATES["OUT_OF_MEMORY"].format(kind=task.kind)
    return lines[-1].strip() if lines else f"its job was killed; see {output}"


class Watch:
    def __init__(self, board: Board, order: Order, observer: Observer) -> None:
        self._board = board
        self._order = order
        self._observer = observer
        self.held_back = board.held_back()
        self.outcomes = {outcome.task.label: outcome for outcome in order.planned}
        self._open = [o.task for o in order.planned if o.task.label in order.requests]
        self._readers = {task.label: EventReader(board.events(task.label)) for task in self._open}
        self._jobs: dict[str, Job] | None = None  # unknown while Slurm does not answer
        self._asked = -math.inf
        self._shown: dict[str, str] = {}
        self._ended: dict[str, float] = {}

    def until_all_are_submitted(self, stop: threading.Event) -> None:
        self.look()
        while self.held_back and not stop.wait(_SECONDS_BETWEEN_LOOKS):
            self.look()

    def until_the_end(self, stop: threading.Event) -> None:
        while self._open and not stop.is_set():
            self.look()
            stop.wait(_SECONDS_BETWEEN_LOOKS * bool(self._open))

    def look(self, afresh: bool = False) -> None:
        if afresh or time.monotonic() - self._asked > _SECONDS_BETWEEN_QUESTIONS:
            self._ask()
        for task in list(self._open):
            posted = self._board.outcome(self.outcomes[task.label])
            self._relay(task)
            if outcome := posted if posted.entry else self._fate(task, posted):
                self._open.remove(task)
                self.outcomes[task.label] = outcome
                self._observer.finished(outcome)
                if outcome != posted and not outcome.entry:  # so that the record has it
                    self._board.post(outcome)

    def _ask(self) -> None:
        try:
            if self.held_back:
                submission.submit_held_back(self._board, self._order, self._observer)
                self.held_back = self._board.held_back()
            listed = slurm.jobs(os.getuid())
        except FullDiskError:
            raise
        except MtgraphError as error:
            if self._jobs is not None:
                self._observer.announce(f"warning: {error}; still trying")
            self._jobs = None
        else:
            self._jobs = {job.label: job for job in listed if job.run == self._board.run}
            for task in self._open:
                self._show_queue(task, self._jobs.get(task.label))
        self._asked = time.monotonic()

    def _show_queue(self, task: Task, job: Job | None) -> None:
        if job and job.state == "PENDING" and job.reason not in ("Dependency", "None"):
            if self._shown.get(task.label) != job.reason:
                self._observer.queued(task, f"job {job.id}: {job.reason}")
            self._shown[task.label] = job.reason

    def _relay(self, task: Task) -> None:
        for event in self._readers[task.label].read_new():
            if event["event"] == "started":
                self._shown.pop(task.label, None)
                self._observer.started(task, Hardware(event["cores"], tuple(event["gpus"])))
            else:
                self._observer.reported(task, event)

    def _fate(self, task: Task, posted: Outcome) -> Outcome | None:
        """A failure counts only once the job has ended: Slurm may be requeueing it."""
        parents = [self.outcomes[label] for label in task.dependencies]
        if skipped := scheduler.skip(task, parents):
            return skipped
        job = self._jobs.get(task.label) if self._jobs else None
        if self._jobs is None or (job and job.is_active) or task.label in self.held_back:
            return None
        if any(parent.state == "pending" for parent in parents):
            return None
        state = job.state if job else "COMPLETED"
        if state == "CANCELLED":
            return Outcome(task, "skipped", reason=INTERRUPTED)
        if posted.state != "pending" and state not in _FATES:
            return posted
        waited = time.monotonic() - self._ended.setdefault(task.label, time.monotonic())
        if state == "COMPLETED" and waited < SECONDS_TO_SHOW:
            return None
        told = f" ({job.state}: {job.reason})" if job else ""
        reason = _FATES.get(state, "").format(kind=task.kind) or f"its job left no result{told}"
        output = self._board.output(task.label)
        return Outcome(task, "failed", reason=reason, log=output if output.exists() else None)
