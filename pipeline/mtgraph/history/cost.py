"""What a run has spent: `runs/ID/spent/` holds one file for each attempt at a task.

An attempt rewrites its file while it runs, so one that fails, is killed or is requeued counts too.
"""

import contextlib
import secrets
import time
from pathlib import Path

import msgspec

from mtgraph import versioned
from mtgraph.history.record import write_whole

FORMAT = 1
FOLDER_NAME = "spent"
_MOST_SECONDS_BETWEEN_UPDATES = 10


class _Attempt(msgspec.Struct):
    format: int
    seconds: float
    cores: int
    gpus: int


class Cost(msgspec.Struct, rename="kebab"):
    """The time of a run's own tasks, and that time multiplied by the cores and GPUs they held."""

    task_seconds: float
    core_seconds: float | None = None  # The first release did not record the hardware.
    gpu_seconds: float | None = None


class Meter:
    """Records the time of one attempt at a task."""

    def __init__(self, run_folder: Path, label: str, cores: int, gpus: int) -> None:
        self._path = run_folder / FOLDER_NAME / f"{label}.{secrets.token_hex(4)}.json"
        self._hardware = cores, gpus
        self._started = self._written = time.monotonic()

    def __enter__(self) -> None:
        self._write()

    def __exit__(self, *_: object) -> None:
        self._write()

    def write_if_due(self) -> None:
        """Write more often at first, so that an attempt that is killed early still counts."""
        interval = min(1 + self._written - self._started, _MOST_SECONDS_BETWEEN_UPDATES)
        if time.monotonic() - self._written >= interval:
            self._write()

    def _write(self) -> None:
        self._written = time.monotonic()
        attempt = _Attempt(FORMAT, round(self._written - self._started, 2), *self._hardware)
        with contextlib.suppress(OSError):  # The accounts are not worth a task's result.
            self._path.parent.mkdir(exist_ok=True)
            write_whole(self._path, msgspec.json.encode(attempt))


def of_run(run_folder: Path, seconds_of_done_tasks: float) -> Cost:
    attempts = []
    for path in run_folder.glob(f"{FOLDER_NAME}/*.json"):
        with contextlib.suppress(msgspec.DecodeError):  # A power cut can leave an empty file.
            attempts.append(versioned.decode(path.read_bytes(), _Attempt, FORMAT, path))
    if seconds_of_done_tasks and not attempts:
        return Cost(round(seconds_of_done_tasks, 2))
    return Cost(
        task_seconds=round(sum((one.seconds for one in attempts), 0.0), 2),
        core_seconds=round(sum((one.seconds * one.cores for one in attempts), 0.0), 2),
        gpu_seconds=round(sum((one.seconds * one.gpus for one in attempts), 0.0), 2),
    )
