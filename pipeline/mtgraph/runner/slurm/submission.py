"""Hands a graph's pending tasks to Slurm, each as a job that depends on its parents'."""

import os
import shlex
import sys
import threading
import time

from mtgraph.errors import MtgraphError, UsageError
from mtgraph.runner import leases
from mtgraph.runner.graph import Task
from mtgraph.runner.observers import Observer
from mtgraph.runner.slurm import commands
from mtgraph.runner.slurm.board import Board, Order
from mtgraph.runner.slurm.job import TIME_IS_SHORT
from mtgraph.runner.store import Store

_SECONDS_OF_WARNING = 60
_SECONDS_TO_END = 60
_ALWAYS = [
    *("--nodes=1", "--ntasks=1", "--export=ALL", "--open-mode=append"),
    *("--requeue", "--kill-on-invalid-dep=yes"),
]


def active(store: Store) -> dict[str, list[commands.Job]]:
    """By run, this user's jobs for this work directory that have not ended."""
    found: dict[str, list[commands.Job]] = {}
    for job in commands.jobs(os.getuid()):
        if job.is_active:
            found.setdefault(job.run, []).append(job)
    return {run: jobs for run, jobs in found.items() if board_of(store, run).exists}


def board_of(store: Store, run: str) -> Board:
    return Board(store.work_dir / "runs" / run)


def submit(board: Board, order: Order, observer: Observer, stop: threading.Event) -> None:
    """All the jobs or none: they are held until Slurm has taken the last."""
    elsewhere, ids, held = _jobs_by_digest(board.store), dict[str, str](), []
    tasks = [outcome.task for outcome in order.planned]
    board.post_order(order)
    try:
        for task in (task for task in tasks if task.label in order.requests):
            if stop.is_set():
                raise KeyboardInterrupt
            parents = [ids[label] for label in task.dependencies if label in ids]
            if twin := elsewhere.get(task.digest):
                ending = f"`mtgraph cancel {twin.run}` ends that run"
                observer.queued(task, f"after job {twin.id}, which does the same; {ending}")
            options = order.requests[task.label].options + _placing(task, board, parents, twin)
            try:
                ids[task.label] = commands.submit(
                    task.label, board.run, options, _script(board, task)
                )
            except MtgraphError as error:
                asked = order.requests[task.label]
                raise UsageError(f"Slurm refused {task.label} ({asked}): {error}") from None
            held += [ids[task.label]] * (not parents)
        leases.leave_to_slurm(board.store, board.run, tasks)
        commands.release(held)
    except BaseException:
        commands.cancel(list(ids.values()))
        raise
    board.released.touch()


def cancel(store: Store, run: str) -> int:
    """Returns how many jobs it had, once they have ended."""
    jobs = active(store).get(run, [])
    commands.cancel([job.id for job in reversed(jobs)])
    wait_for_end(store, run)
    return len(jobs)


def wait_for_end(store: Store, run: str) -> None:
    """Of jobs that are on their way out. What killed ones have left is cleared away."""
    deadline = time.monotonic() + _SECONDS_TO_END
    while run in active(store) and time.monotonic() < deadline:
        time.sleep(1)
    store.sweep()
    leases.live(store)  # which drops that of the jobs


def _jobs_by_digest(store: Store) -> dict[str, commands.Job]:
    found: dict[str, commands.Job] = {}
    for run, jobs in active(store).items():
        if (board := board_of(store, run)).released.exists():
            digests = {o.task.label: o.task.digest for o in board.order().planned}
            found |= {digests[job.label]: job for job in jobs}
    return found


def _placing(task: Task, board: Board, parents: list[str], twin: commands.Job | None) -> list[str]:
    """`twin` is another run's job for the same task. Waiting for its lock would waste a node."""
    waits = [":".join(["afterok", *parents])] if parents else []
    waits += [f"afterany:{twin.id}"] if twin else []
    options = [*_ALWAYS, f"--output={commands.literal(board.output(task.label))}"]
    options += [f"--dependency={','.join(waits)}"] * bool(waits) + ["--hold"] * (not parents)
    if task.step.resumes:
        options.append(f"--signal=B:{TIME_IS_SHORT.name}@{_SECONDS_OF_WARNING}")
    return options


def _script(board: Board, task: Task) -> str:
    command = [sys.executable, "-P", "-m", "mtgraph", "job", str(board.folder.parent), task.label]
    return f"#!/bin/sh\nexec {shlex.join(command)}\n"
