"""The record of a run: `runs/ID/run.json`, with the logs of the tasks that it executed."""

import json
import math
import platform
import secrets
import time
from collections.abc import Iterable
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any, Self

from mtgraph.config.measures import METRICS
from mtgraph.config.validated import Config
from mtgraph.history.outcome import Outcome
from mtgraph.history.results import Results
from mtgraph.store import full_disks

FORMAT = 1
FILE_NAME = "run.json"
_SECONDS_BETWEEN_UPDATES = 10


def heading(experiment: str, config: object) -> dict[str, object]:
    return {
        "format": FORMAT,
        "mtgraph": _version(),
        "python": platform.python_version(),
        "started": datetime.now(UTC).isoformat(timespec="milliseconds"),
        "experiment": experiment,
        "config": config,
    }


def _version() -> str:
    try:
        return metadata.version("mtgraph")
    except metadata.PackageNotFoundError:  # on a worker, which runs it from its clone
        return "a checkout"


def write_whole(path: Path, content: bytes) -> None:
    """Replaces a file in one step, or else leaves it as it was."""
    draft = path.with_suffix(f".{secrets.token_hex(4)}.draft")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


class RunRecord:
    def __init__(self, folder: Path, about: dict[str, Any]) -> None:
        self.folder = folder
        self.about = about
        self.name = folder.name
        self.path = folder / FILE_NAME
        self._written = -math.inf

    @classmethod
    def new(cls, work_dir: Path, config: Config) -> Self:
        """Nothing is on the disk until the first `write`."""
        name = f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
        about = heading(config.name, config.values) | {"config-file": config.document.name}
        return cls(work_dir / "runs" / name, about)

    def log(self, label: str) -> Path:
        return self.folder / f"{label}.log"

    def write(self, outcomes: Iterable[Outcome], unless_recent: bool = False) -> None:
        """Replaces the record in one step, so that a reader never sees a part of it."""
        if unless_recent and time.monotonic() - self._written < _SECONDS_BETWEEN_UPDATES:
            return
        outcomes = list(outcomes)
        content = self.about | _summary(outcomes) | {"tasks": list(map(self._task, outcomes))}
        with full_disks.writing("the run's record", self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
            write_whole(self.path, json.dumps(content, indent=2).encode() + b"\n")
        self._written = time.monotonic()

    def _task(self, outcome: Outcome) -> dict[str, object]:
        entry, kept, work_dir = outcome.entry, outcome.task.kept, self.folder.parents[1]
        folder = entry and entry.output
        if folder and folder.is_relative_to(work_dir):  # so that it can be moved
            folder = folder.relative_to(work_dir)
        return outcome.to_json() | {
            "artifacts": folder and str(folder),
            "seconds": entry.manifest.seconds if entry else None,
            "environment": (entry.manifest.provenance if entry else outcome.task.step).environment,
            "reused-from": kept and kept.origin,
        }


def _summary(outcomes: list[Outcome]) -> dict[str, object]:
    """Kept here, so that it outlasts the entries."""
    results = Results.of_outcomes(outcomes)
    return {
        "best-model": results.best_model and results.best_model[0],
        "best-variant": results.best_variant,
        "passed": results.passed,
        "scores": [
            {"model": row["model"], "dataset": row["dataset"]}
            | {name: row[name]["score"] for name in METRICS if name in row}
            for row in results.scores_of_best_variant
        ],
    }
