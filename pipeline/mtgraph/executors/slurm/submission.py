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
from mtgraph.executors.slurm.run_state import Board, Order
from mtgraph.history.outcome import INTERRUPTED, Outcome
from mtgraph.locks import wait_for_lock
from mtgraph.plan.graph import Task
from mtgraph.store import leases
from mtgraph.store.store import Store
from mtgraph.tools import slurm

_SECONDS_OF_WARNING = 60
_SECONDS_TO_END = 60
_ALWAYS = [
    *("--nodes=1", "--ntasks=1", "--export=ALL", "--open-mode=append"),
    *("--requeue", "--kill-on-invalid-dep=yes"),
]


def active(store: Store) -> dict[str, list[slurm.Job]]:
    """By run, this user's jobs for this work directory that have not ended."""
    found: dict[str, list[slurm.Job]] = {}
    for job in slurm.jobs(os.getuid()):
        if job.is_active:
            found.setdefault(job.run, []).append(job)
    return {run: jobs for run, jobs in found.items() if board_of(store, run).exists}


def board_of(store: Store, run: str) -> Board:
    return Board(store.work_dir / "runs" / run)


def submit(board: Board, order: Order, observer: Observer, stop: threading.Event) -> None:
    """Submits as many jobs as Slurm's queue has room for, and holds the other tasks back.

    If Slurm refuses a job for any other reason, none runs: they are held until the last is taken.
    """
    elsewhere, ids, held = _jobs_by_digest(board.store), dict[str, str](), []
    tasks = [outcome.task for outcome in order.planned]
    has_other_jobs = slurm.has_jobs(os.getuid())
    board.post_order(order)
    try:
        for task in (task for task in tasks if task.label in order.requests):
            if stop.is_set():
                raise KeyboardInterrupt
            parents = [ids[label] for label in task.dependencies if label in ids]
            twin = elsewhere.get(task.digest)
            try:
                ids[task.label] = _submit_one(board, order, task, parents, twin, hold=not parents)
            except slurm.QueueFullError as limit:
                if limit.counts_only_own_jobs and not (ids or has_other_jobs):
                    raise _refusal(order, task, f"{limit} allows you no job at all") from None
                board.hold_back([label for label in order.requests if label not in ids])
                observer.announce(f"Slurm's queue takes no more jobs for now ({limit})")
                break
            except MtgraphError as error:
                raise _refusal(order, task, str(error)) from None
            _announce(task, twin, observer)
            held += [ids[task.label]] * (not parents)
        leases.leave_to_slurm(board.store, board.run, tasks)
        slurm.release(held)
    except BaseException:
        slurm.cancel(list(ids.values()))
        raise
    board.released.touch()


def submit_held_back(board: Board, order: Order, observer: Observer) -> None:
    """Submits what there is room for now. Several commands may call this for one run."""
    planned = {outcome.task.label: outcome for outcome in order.planned}
    with _changing(board), contextlib.suppress(slurm.QueueFullError, slurm.NoAnswerError):
        jobs = {job.label: job for job in slurm.jobs(os.getuid()) if job.run == board.run}
        elsewhere, labels = _jobs_by_digest(board.store), board.held_back()
        while labels:
            task = planned[labels[0]].task
            # Slurm soon forgets a job that has ended, and refuses one that depends on it.
            awaited = [p for p in task.dependencies if not board.outcome(planned[p]).entry]
            may_run = all(p in jobs and jobs[p].may_succeed for p in awaited)
            if may_run and task.label not in jobs:  # else the watch finds that it is skipped
                parents, twin = [jobs[p].id for p in awaited], elsewhere.get(task.digest)
                try:
                    job = _submit_one(board, order, task, parents, twin, hold=False)
                except (slurm.QueueFullError, slurm.NoAnswerError):
                    raise
                except MtgraphError as error:
                    reason = str(_refusal(order, task, str(error)))
                    board.post(Outcome(task, "failed", reason=reason))
                else:
                    jobs[task.label] = slurm.Job(job, "PENDING", task.label, board.run, "None")
                    _announce(task, twin, observer)
                    leases.leave_to_slurm(board.store, board.run, [o.task for o in order.planned])
            board.hold_back(labels := labels[1:])


def cancel(store: Store, run: str) -> int:
    """Returns how many jobs it had, once they have ended. What was held back is given up."""
    with _changing(board := board_of(store, run)):
        jobs = active(store).get(run, [])
        slurm.cancel([job.id for job in reversed(jobs)])
        if labels := board.held_back():
            for planned in board.order().planned:
                if planned.task.label in labels:
                    board.post(Outcome(planned.task, "skipped", reason=INTERRUPTED))
            board.hold_back([])
    wait_for_end(store, run)
    return len(jobs)


def wait_for_end(store: Store, run: str) -> None:
    """Of jobs that are on their way out. What killed ones have left is cleared away."""
    deadline = time.monotonic() + _SECONDS_TO_END
    while run in active(store) and time.monotonic() < deadline:
        time.sleep(1)
    store.sweep()
    leases.live(store)  # which drops that of the jobs


def _jobs_by_digest(store: Store) -> dict[str, slurm.Job]:
    found: dict[str, slurm.Job] = {}
    for run, jobs in active(store).items():
        if (board := board_of(store, run)).released.exists():
            digests = {o.task.label: o.task.digest for o in board.order().planned}
            found |= {digests[job.label]: job for job in jobs}
    return found


def _changing(board: Board) -> contextlib.AbstractContextManager[int]:
    """The lock for changing which jobs a run has."""
    return wait_for_lock(board.store.lock(f"jobs-{board.run}"))


def _submit_one(
    board: Board,
    order: Order,
    task: Task,
    parents: list[str],
    twin: slurm.Job | None,
    *,
    hold: bool,
) -> str:
    options = order.requests[task.label].options + _placing(task, board, parents, twin)
    if hold:
        options.append("--hold")
    return slurm.submit(task.label, board.run, options, _script(board, task))


def _announce(task: Task, twin: slurm.Job | None, observer: Observer) -> None:
    if twin:
        ending = f"`mtgraph cancel {twin.run}` ends that run"
        observer.queued(task, f"after job {twin.id}, which does the same; {ending}")


def _refusal(order: Order, task: Task, cause: str) -> UsageError:
    return UsageError(f"Slurm refused {task.label} ({order.requests[task.label]}): {cause}")


def _placing(task: Task, board: Board, parents: list[str], twin: slurm.Job | None) -> list[str]:
    """`twin` is another run's job for the same task. Waiting for its lock would waste a node."""
    waits = [":".join(["afterok", *parents])] if parents else []
    waits += [f"afterany:{twin.id}"] if twin else []
    options = [*_ALWAYS, f"--output={slurm.literal(board.output(task.label))}"]
    options += [f"--dependency={','.join(waits)}"] * bool(waits)
    if task.step.resumes:
        options.append(f"--signal=B:{TIME_IS_SHORT.name}@{_SECONDS_OF_WARNING}")
    return options


def _script(board: Board, task: Task) -> str:
    command = [sys.executable, "-P", "-m", "mtgraph", "job", str(board.folder.parent), task.label]
    return f"#!/bin/sh\nexec {shlex.join(command)}\n"
