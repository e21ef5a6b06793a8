"""`mtgraph job` runs one task inside a Slurm job, with the same wrapper as on a laptop."""

import contextlib
import dataclasses
import json
import os
import signal
import sys
import threading
import time
from pathlib import Path

from mtgraph.errors import MtgraphError, UsageError
from mtgraph.events import Event
from mtgraph.executors import scheduler, signals
from mtgraph.executors.machine import Hardware
from mtgraph.executors.observers import Observer
from mtgraph.executors.slurm.run_state import NFS_DELAY_SECONDS, RunState
from mtgraph.executors.trackers import Trackers
from mtgraph.executors.wrapper import RunContext, TaskWrapper
from mtgraph.history.outcome import Outcome, entries_of
from mtgraph.plan.graph import Task
from mtgraph.store import checkpoints, full_disks
from mtgraph.store.shared_cache import SharedCache
from mtgraph.tools import slurm

TIME_IS_SHORT = signal.SIGUSR1


def run_job(run_folder: Path, label: str) -> None:
    """Run the task, and raise an error unless the jobs that depend on it can go ahead."""
    signal.signal(TIME_IS_SHORT, (time_is_short := signals.Stop()).handle)
    if not (job := os.environ.get("SLURM_JOB_ID")):
        raise UsageError("this command runs inside a Slurm job; see `mtgraph run --on slurm`")
    state = RunState(run_folder)
    state.remove_outcome(label)  # from before the job was requeued
    planned = {outcome.task.label: outcome for outcome in state.submitted.planned}
    task = planned[label].task
    parents = [_wait_for_outcome(state, planned[parent]) for parent in task.dependencies]

    with signals.stopping() as stop:
        if not (outcome := scheduler.skip(task, parents)):
            wrapper = _wrap_task(task, parents, state, stop)
            arguments = (job, wrapper.checkpoint, time_is_short)
            threading.Thread(target=_requeue_in_time, args=arguments, daemon=True).start()
            outcome = wrapper.execute()
        if stop.is_set() and not outcome.entry:
            if slurm.was_preempted(job):  # some sites cancel what they pre-empt
                with contextlib.suppress(MtgraphError):  # and the others have requeued it
                    slurm.requeue(job)
            raise MtgraphError("stopped by Slurm")
        state.write_outcome(outcome)
        try:
            state.update_record()
        except (MtgraphError, OSError) as error:  # no reason to cancel the jobs that follow
            print(f"warning: the run's record is behind: {error}", file=sys.stderr)
    if outcome.state == "failed":
        raise MtgraphError(f"{label} failed: {outcome.reason}")


def _wait_for_outcome(state: RunState, parent: Outcome) -> Outcome:
    deadline = time.monotonic() + NFS_DELAY_SECONDS
    while (outcome := state.outcome(parent)).state == "pending":
        if time.monotonic() > deadline:
            raise MtgraphError(f"this node cannot see what {parent.task.label} has left")
        time.sleep(1)
    return outcome


def _wrap_task(
    task: Task, parents: list[Outcome], state: RunState, stop: threading.Event
) -> TaskWrapper:
    submitted = state.submitted
    request, observer = submitted.requests[task.label], _EventWriter(state)
    # The GPUs are not looked for: if they are missing, the step is to fail.
    granted = os.environ.get("CUDA_VISIBLE_DEVICES") or ",".join(map(str, range(request.gpus)))
    hardware = Hardware(request.cores, tuple(granted.split(",")[: request.gpus]))
    context = RunContext(
        state.store,
        SharedCache(submitted.shared, observer) if submitted.shared else None,
        state.record(),
        observer,
        Trackers(submitted.tracking, submitted.about["experiment"], state.store.work_dir),
    )
    if task.step.reads_run_record:
        state.update_record()
    observer.started(task, hardware)
    return TaskWrapper(task, entries_of(parents), hardware, context, stop)


def _requeue_in_time(job: str, checkpoint: Path, time_is_short: threading.Event) -> None:
    """Requeue the job near its time limit, once a new checkpoint shows that it makes progress."""
    at_start = _last_saved(checkpoint)
    time_is_short.wait()
    while _last_saved(checkpoint) <= at_start:
        time.sleep(0.5)
    try:
        slurm.requeue(job)
    except MtgraphError as error:
        print(f"warning: this job cannot be requeued: {error}", file=sys.stderr)


def _last_saved(checkpoint: Path) -> int:
    return max(checkpoints.saved_files(checkpoint).values(), default=0)


class _EventWriter(Observer):
    """Appends events to the file that the command on the login node reads."""

    def __init__(self, state: RunState) -> None:
        self._state = state

    def started(self, task: Task, hardware: Hardware) -> None:
        self.reported(task, {"event": "started", **dataclasses.asdict(hardware)})

    def reported(self, task: Task, event: Event) -> None:
        path = self._state.events(task.label)
        with full_disks.writing("its events", path), path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(event) + "\n")
