"""Hands a graph's pending tasks to Slurm, each as a job that depends on its parents'."""

import contextlib
import os
import shlex
import sys
import threading
import time

from mtgraph.errors import MtgraphError, UsageError
from mtgraph.executors.observers import Observer
from mtgraph.executors.slurm.job import TIME_IS_SHORT
from mtgraph.executors.slurm.run_state import RunState
from mtgraph.history.outcome import INTERRUPTED, Outcome
from mtgraph.locks import wait_for_lock
from mtgraph.plan.graph import Task
from mtgraph.store import leases
from mtgraph.store.store import Store
from mtgraph.tools import slurm

_SECONDS_OF_WARNING = 60
_SECONDS_TO_END = 60
_FIXED_OPTIONS = [
    *("--nodes=1", "--ntasks=1", "--export=ALL", "--open-mode=append"),
    *("--requeue", "--kill-on-invalid-dep=yes"),
]


def active(store: Store) -> dict[str, list[slurm.Job]]:
    """Return this user's unfinished jobs for this work directory, by run."""
    found: dict[str, list[slurm.Job]] = {}
    for job in slurm.jobs(os.getuid()):
        if job.is_active:
            found.setdefault(job.run, []).append(job)
    return {run: jobs for run, jobs in found.items() if state_of(store, run).exists}


def state_of(store: Store, run: str) -> RunState:
    return RunState(store.work_dir / "runs" / run)


def submit(state: RunState, observer: Observer, stop: threading.Event) -> None:
    """Submits as many jobs as Slurm's queue has room for, and holds the other tasks back.

    If Slurm refuses a job for any other reason, none runs: they are held until the last is taken.
    """
    other_jobs, ids, held = _jobs_by_digest(state.store), dict[str, str](), []
    tasks, requests = [o.task for o in state.submitted.planned], state.submitted.requests
    has_other_jobs = slurm.has_jobs(os.getuid())
    try:
        for task in (task for task in tasks if task.label in requests):
            if stop.is_set():
                raise KeyboardInterrupt
            parents = [ids[label] for label in task.dependencies if label in ids]
            duplicate = other_jobs.get(task.digest)
            try:
                ids[task.label] = _submit_one(state, task, parents, duplicate, hold=not parents)
            except slurm.QueueFullError as limit:
                if limit.counts_only_own_jobs and not (ids or has_other_jobs):
                    raise _refusal(state, task, f"{limit} allows you no job at all") from None
                state.hold_back([label for label in requests if label not in ids])
                observer.announce(f"Slurm's queue takes no more jobs for now ({limit})")
                break
            except MtgraphError as error:
                raise _refusal(state, task, str(error)) from None
            _report_duplicate(task, duplicate, observer)
            if not parents:
                held.append(ids[task.label])
        leases.leave_to_slurm(state.store, state.run, tasks)
        slurm.release(held)
    except BaseException:
        slurm.cancel(list(ids.values()))
        raise
    state.released.touch()


def submit_held_back(state: RunState, observer: Observer) -> None:
    """Submits what there is room for now. Several commands may call this for one run."""
    planned = {outcome.task.label: outcome for outcome in state.submitted.planned}
    tasks = [outcome.task for outcome in planned.values()]
    with _lock_jobs(state), contextlib.suppress(slurm.QueueFullError, slurm.NoAnswerError):
        jobs = {job.label: job for job in slurm.jobs(os.getuid()) if job.run == state.run}
        other_jobs, labels = _jobs_by_digest(state.store), state.held_back()
        while labels:
            task = planned[labels[0]].task
            # Slurm soon forgets a job that has ended, and refuses one that depends on it.
            awaited = [p for p in task.dependencies if not state.outcome(planned[p]).entry]
            may_run = all(p in jobs and jobs[p].may_succeed for p in awaited)
            if may_run and task.label not in jobs:  # else the monitor finds that it is skipped
                parents, duplicate = [jobs[p].id for p in awaited], other_jobs.get(task.digest)
                try:
                    job = _submit_one(state, task, parents, duplicate, hold=False)
                except (slurm.QueueFullError, slurm.NoAnswerError):
                    raise
                except MtgraphError as error:
                    reason = str(_refusal(state, task, str(error)))
                    state.write_outcome(Outcome(task, "failed", reason=reason))
                else:
                    jobs[task.label] = slurm.Job(job, "PENDING", task.label, state.run, "None")
                    _report_duplicate(task, duplicate, observer)
                    leases.leave_to_slurm(state.store, state.run, tasks)
            state.hold_back(labels := labels[1:])


def cancel(store: Store, run: str) -> int:
    """Cancel a run's jobs and held-back tasks, wait for the jobs, and return their number."""
    with _lock_jobs(state := state_of(store, run)):
        jobs = active(store).get(run, [])
        slurm.cancel([job.id for job in reversed(jobs)])
        if labels := state.held_back():
            for planned in state.submitted.planned:
                if planned.task.label in labels:
                    state.write_outcome(Outcome(planned.task, "skipped", reason=INTERRUPTED))
            state.hold_back([])
    wait_for_end(store, run)
    return len(jobs)


def wait_for_end(store: Store, run: str) -> None:
    """Wait for a run's last jobs to leave the queue, and clear what killed ones have left."""
    deadline = time.monotonic() + _SECONDS_TO_END
    while run in active(store) and time.monotonic() < deadline:
        time.sleep(1)
    store.sweep()
    leases.live(store)  # this drops the jobs' lease


def _jobs_by_digest(store: Store) -> dict[str, slurm.Job]:
    found: dict[str, slurm.Job] = {}
    for run, jobs in active(store).items():
        if (state := state_of(store, run)).released.exists():
            digests = {o.task.label: o.task.digest for o in state.submitted.planned}
            found |= {digests[job.label]: job for job in jobs}
    return found


def _lock_jobs(state: RunState) -> contextlib.AbstractContextManager[int]:
    return wait_for_lock(state.store.lock(f"jobs-{state.run}"))


def _submit_one(
    state: RunState, task: Task, parents: list[str], duplicate: slurm.Job | None, *, hold: bool
) -> str:
    """`duplicate` is another run's job for this task. Waiting on a node for its lock is a waste."""
    options = [*state.submitted.requests[task.label].options, *_FIXED_OPTIONS]
    options.append(f"--output={slurm.literal(state.output(task.label))}")
    waits = [":".join(["afterok", *parents])] if parents else []
    if duplicate:
        waits.append(f"afterany:{duplicate.id}")
    if waits:
        options.append(f"--dependency={','.join(waits)}")
    if task.step.resumes:
        options.append(f"--signal=B:{TIME_IS_SHORT.name}@{_SECONDS_OF_WARNING}")
    if hold:
        options.append("--hold")
    return slurm.submit(task.label, state.run, options, _script(state, task))


def _report_duplicate(task: Task, duplicate: slurm.Job | None, observer: Observer) -> None:
    if duplicate:
        ending = f"`mtgraph cancel {duplicate.run}` ends that run"
        observer.queued(task, f"after job {duplicate.id}, which does the same; {ending}")


def _refusal(state: RunState, task: Task, cause: str) -> UsageError:
    request = state.submitted.requests[task.label]
    return UsageError(f"Slurm refused {task.label} ({request}): {cause}")


def _script(state: RunState, task: Task) -> str:
    command = [sys.executable, "-P", "-m", "mtgraph", "job", str(state.folder.parent), task.label]
    return f"#!/bin/sh\nexec {shlex.join(command)}\n"
