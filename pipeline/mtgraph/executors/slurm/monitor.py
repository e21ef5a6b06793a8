"""Follows a run's jobs and reports their progress. The jobs go on even if no one follows them."""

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
from mtgraph.executors.slurm.run_state import NFS_DELAY_SECONDS, RunState
from mtgraph.history.outcome import INTERRUPTED, Outcome, checkpoint_of, entries_of
from mtgraph.plan.graph import Task
from mtgraph.store.full_disks import FullDiskError
from mtgraph.tools import slurm
from mtgraph.tools.slurm import Job

_SECONDS_BETWEEN_POLLS = 0.5
_SECONDS_BETWEEN_QUERIES = 5  # to the controller, which the whole cluster shares
_ADVICE_BY_STATE = {
    "TIMEOUT": "its job ran out of time; raise slurm.kinds.{kind}.time",
    "OUT_OF_MEMORY": "its job ran out of memory; raise slurm.kinds.{kind}.memory",
    "PREEMPTED": "its job was pre-empted and not requeued; run again to resume",
    "NODE_FAIL": "its node failed; run again to resume",
}

# slurmstepd's lines begin with its name in old versions of Slurm, and with the time in new ones.
_FROM_SLURM = re.compile(r"slurmstepd|error: (\*\*\* (JOB|STEP) |Detected \d+ oom)")
_OUT_OF_MEMORY = re.compile(r"oom[-_]kill")


def cause_of_loss(task: Task, output: Path) -> str:
    """Say from its output why a job ended, when Slurm no longer knows the job."""
    lines = list(filter(_FROM_SLURM.search, output.read_text(errors="replace").splitlines()))
    if lines and "DUE TO TIME LIMIT" in lines[-1]:
        return _ADVICE_BY_STATE["TIMEOUT"].format(kind=task.kind)
    if lines and _OUT_OF_MEMORY.search(lines[-1]):
        return _ADVICE_BY_STATE["OUT_OF_MEMORY"].format(kind=task.kind)
    return lines[-1].strip() if lines else f"its job was killed; see {output}"


class JobMonitor:
    def __init__(self, run_state: RunState, observer: Observer) -> None:
        self._run_state = run_state
        submitted = run_state.submitted
        self._observer = observer
        self.held_back = run_state.held_back()
        self.outcomes = {outcome.task.label: outcome for outcome in submitted.planned}
        self._unfinished = [o.task for o in submitted.planned if o.task.label in submitted.requests]
        self._readers = {
            task.label: EventReader(run_state.events(task.label)) for task in self._unfinished
        }
        self._jobs: dict[str, Job] | None = None  # unknown while Slurm does not answer
        self._queried_at = -math.inf
        self._shown: dict[str, str] = {}
        self._ended: dict[str, float] = {}

    def until_all_are_submitted(self, stop: threading.Event) -> None:
        self.poll()
        while self.held_back and not stop.wait(_SECONDS_BETWEEN_POLLS):
            self.poll()

    def until_the_end(self, stop: threading.Event) -> None:
        while self._unfinished and not stop.is_set():
            self.poll()
            if self._unfinished:
                stop.wait(_SECONDS_BETWEEN_POLLS)

    def poll(self, ask_slurm: bool = False) -> None:
        if ask_slurm or time.monotonic() - self._queried_at > _SECONDS_BETWEEN_QUERIES:
            self._query_slurm()
        for task in list(self._unfinished):
            written = self._run_state.outcome(self.outcomes[task.label])
            self._forward_events(task)
            if outcome := written if written.entry else self._final_outcome(task, written):
                self._unfinished.remove(task)
                self.outcomes[task.label] = outcome
                self._observer.finished(outcome)
                if outcome != written and not outcome.entry:  # so that the record has it
                    self._run_state.write_outcome(outcome)

    def _query_slurm(self) -> None:
        try:
            if self.held_back:
                submission.submit_held_back(self._run_state, self._observer)
                self.held_back = self._run_state.held_back()
            listed = slurm.jobs(os.getuid())
        except FullDiskError:
            raise
        except MtgraphError as error:
            if self._jobs is not None:
                self._observer.announce(f"warning: {error}; still trying")
            self._jobs = None
        else:
            self._jobs = {job.label: job for job in listed if job.run == self._run_state.run}
            for task in self._unfinished:
                self._show_queue(task, self._jobs.get(task.label))
        self._queried_at = time.monotonic()

    def _show_queue(self, task: Task, job: Job | None) -> None:
        if job and job.state == "PENDING" and job.reason not in ("Dependency", "None"):
            if self._shown.get(task.label) != job.reason:
                self._observer.queued(task, f"job {job.id}: {job.reason}")
            self._shown[task.label] = job.reason

    def _forward_events(self, task: Task) -> None:
        for event in self._readers[task.label].read_new():
            if event["event"] == "started":
                self._shown.pop(task.label, None)
                self._observer.started(task, Hardware(event["cores"], tuple(event["gpus"])))
            else:
                self._observer.reported(task, event)

    def _final_outcome(self, task: Task, written: Outcome) -> Outcome | None:
        """Return how the task ended, but not while its job is active: Slurm may requeue it."""
        parents = [self.outcomes[label] for label in task.dependencies]
        if skipped := scheduler.skip(task, parents):
            return skipped
        job = self._jobs.get(task.label) if self._jobs else None
        if self._jobs is None or (job and job.is_active) or task.label in self.held_back:
            return None
        if any(parent.state == "pending" for parent in parents):
            return None
        state = job.state if job else "COMPLETED"
        checkpoint = checkpoint_of(task, entries_of(parents), self._run_state.store)
        if state == "CANCELLED":
            return Outcome(task, "skipped", reason=INTERRUPTED, checkpoint=checkpoint)
        if written.state != "pending" and state not in _ADVICE_BY_STATE:
            return written
        waited = time.monotonic() - self._ended.setdefault(task.label, time.monotonic())
        if state == "COMPLETED" and waited < NFS_DELAY_SECONDS:
            return None
        detail = f" ({job.state}: {job.reason})" if job else ""
        advice = _ADVICE_BY_STATE.get(state, "").format(kind=task.kind)
        reason = advice or f"its job left no result{detail}"
        output = self._run_state.output(task.label)
        log = output if output.exists() else None
        return Outcome(task, "failed", reason=reason, log=log, checkpoint=checkpoint)
