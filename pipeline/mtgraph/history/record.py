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
from mtgraph.plan.graph import Task
from mtgraph.store import full_disks

FORMAT = 1
FILE_NAME = "run.json"
_SECONDS_BETWEEN_UPDATES = 10
_ABOUT_A_SCORE = ("model", "dataset", "dataset-id", "sentences", "variant")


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


def log_of(run_folder: Path, label: str) -> Path:
    return run_folder / f"{label}.log"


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
        return log_of(self.folder, label)

    def write(self, outcomes: Iterable[Outcome], unless_recent: bool = False) -> None:
        """Replaces the record in one step, so that a reader never sees a part of it."""
        if unless_recent and time.monotonic() - self._written < _SECONDS_BETWEEN_UPDATES:
            return
        outcomes = list(outcomes)
        summary = _summary(outcomes, self.about["config"])
        content = self.about | summary | {"tasks": list(map(self._task, outcomes))}
        with full_disks.writing("the run's record", self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
            write_whole(self.path, json.dumps(content, indent=2).encode() + b"\n")
        self._written = time.monotonic()

    def _task(self, outcome: Outcome) -> dict[str, object]:
        entry, kept = outcome.entry, outcome.task.kept
        return (
            outcome.to_json()
            | {
                "artifacts": entry and self._relative(entry.output),
                "checkpoint": outcome.checkpoint and self._relative(outcome.checkpoint),
                "seconds": entry.manifest.seconds if entry else None,
                "environment": (
                    entry.manifest.provenance if entry else outcome.task.step
                ).environment,
                "reused-from": kept and kept.origin,
            }
            | _about_data(outcome.task)
        )

    def _relative(self, path: Path) -> str:
        """Write a path so that the work directory can be moved."""
        work_dir = self.folder.parents[1]
        return str(path.relative_to(work_dir) if path.is_relative_to(work_dir) else path)


def _about_data(task: Task) -> dict[str, object]:
    """Return what `mtgraph dropped` needs to follow a dataset through its tasks."""
    if task.kind == "merge":
        inputs = ((name.split("/"), input_.task) for name, input_ in task.step.inputs.items())
        return {"training-sets": {label: int(at[1]) for at, label in inputs if at[0] == "train"}}
    return {"dataset": task.dataset} if task.dataset else {}


def _summary(outcomes: list[Outcome], config: dict[str, Any]) -> dict[str, object]:
    """Kept here, so that it outlasts the entries. The first direction's also stands on its own."""
    directions, scores = [], []
    for pair, results in Results.by_direction(outcomes, config).items():
        directions.append(
            {
                "pair": pair,
                "best-model": results.best_model and results.best_model[0],
                "best-variant": results.best_variant,
                "passed": results.passed,
            }
        )
        scores += [
            {name: row[name] for name in _ABOUT_A_SCORE if name in row}
            | {name: row[name]["score"] for name in METRICS if name in row}
            | {"pair": row.get("pair", pair)}
            for row in results.scores_of_best_variant
        ]
    verdicts = [direction["passed"] for direction in directions if direction["passed"] is not None]
    return {
        "best-model": directions[0]["best-model"],
        "best-variant": directions[0]["best-variant"],
        "passed": all(verdicts) if verdicts else None,
        "directions": directions,
        "scores": scores,
    }
