"""The record of a run: `runs/ID/run.json`, with the logs of the tasks that it executed."""

import json
import platform
import secrets
from collections.abc import Iterable
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path

from mtgraph.config.validated import Config
from mtgraph.runner.outcome import Outcome

FORMAT = 1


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


class RunRecord:
    def __init__(self, work_dir: Path, config: Config) -> None:
        started = datetime.now(UTC)
        self._work_dir = work_dir
        self._folder = work_dir / "runs" / f"{started:%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
        self._folder.mkdir(parents=True)
        self.path = self._folder / "run.json"
        self._heading = heading(config.name, config.values) | {"config-file": config.document.name}

    def log(self, label: str) -> Path:
        return self._folder / f"{label}.log"

    def write(self, outcomes: Iterable[Outcome]) -> None:
        """Replaces the record in one step, so that a reader never sees a part of it."""
        draft = self.path.with_suffix(".draft")
        tasks = [self._task(outcome) for outcome in outcomes]
        draft.write_text(json.dumps(self._heading | {"tasks": tasks}, indent=2) + "\n")
        draft.replace(self.path)

    def _task(self, outcome: Outcome) -> dict[str, object]:
        entry = outcome.entry
        folder = entry and entry.output
        if folder and folder.is_relative_to(self._work_dir):  # so that it can be moved
            folder = folder.relative_to(self._work_dir)
        return outcome.to_json() | {
            "artifacts": folder and str(folder),
            "seconds": entry.manifest.seconds if entry else None,
            "environment": outcome.task.step.environment,
        }
