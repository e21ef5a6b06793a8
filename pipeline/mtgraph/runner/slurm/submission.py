"""Hands a graph's pending tasks to Slurm, each as a job that depends on its parents'."""

import os
import shlex
import sys
import threading
import time

from mtgraph.errors import MtgraphError, UsageError
from mtgraph.runner import leases
from mtgraph.runner.graph import Task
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


def submit(board: Board, order: Order, stop: threading.Event) -> None:
    """All the jobs or none: they are held until Slurm has taken the last."""
    elsewhere, ids, held = _jobs_by_digest(board.store), dict[str, str](), []
    tasks = [outcome.task for outcome in order.planned]
    board.post_order(order)
    try:
        for task in (task for task in tasks if task.label in order.requests):
            if stop.is_set():
                raise KeyboardInterrupt
            parents = [ids[label] for label in task.dependencies if label in ids]
            options = order.requests[task.label].options
            options = options + _placing(task, board, parents, elsewhere.get(task.digest))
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


def _jobs_by_digest(store: Store) -> dict[str, str]:
    found: dict[str, str] = {}
    for run, jobs in active(store).items():
        digests = {o.task.label: o.task.digest for o in board_of(store, run).order().planned}
        found |= {digests[job.label]: job.id for job in jobs}
    return found


def _placing(task: Task, board: Board, parents: list[str], twin: str | None) -> list[str]:
    """`twin` is another run's job for the same task. Waiting for its lock would waste a node."""
    waits = [":".join(["afterok", *parents])] * bool(parents) + [f"afterany:{twin}"] * bool(twin)
    options = [*_ALWAYS, f"--output={commands.literal(board.output(task.label))}"]
    options += [f"--dependency={','.join(waits)}"] * bool(waits) + ["--hold"] * (not parents)
    if task.step.resumes:
        options.append(f"--signal=B:{TIME_IS_SHORT.name}@{_SECONDS_OF_WARNING}")
    return options


def _script(board: Board, task: Task) -> str:
    command = [sys.executable, "-P", "-m", "mtgraph", "job", str(board.folder.parent), task.label]
    return f"#!/bin/sh\nexec {shlex.join(command)}\n"
