"""The past runs of a work directory."""

import functools
import sys
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec

from mtgraph import versioned
from mtgraph.errors import MtgraphError, UsageError
from mtgraph.history import record
from mtgraph.history.results import Results
from mtgraph.suggest import unknown

_FROM_THE_END = {"latest": 1, "previous": 2}


class _Task(msgspec.Struct, rename="kebab"):
    label: str
    kind: str
    digest: str
    state: str
    artifacts: str | None
    dependencies: list[str]
    reused_from: str | None = None


class _Record(msgspec.Struct, rename="kebab"):
    started: datetime
    experiment: str
    config: dict[str, Any]
    tasks: list[_Task]
    best_model: str | None = None
    passed: bool | None = None
    scores: list[dict[str, Any]] = []


@dataclass(frozen=True)
class Earlier:
    """A task of a past run."""

    run: "Run"
    kind: str
    digest: str
    state: str
    folder: Path | None  # of its entry, which may be gone
    dependencies: list[str]
    reused_from: str | None


class Run:
    def __init__(self, path: Path) -> None:
        try:
            self._record = versioned.decode(path.read_bytes(), _Record, record.FORMAT, path)
        except msgspec.DecodeError:
            raise UsageError(f"{path} is damaged; delete its folder") from None
        self.folder = path.parent.absolute()
        self.name = self.folder.name
        self.started = self._record.started
        self.experiment = self._record.experiment
        self.config = self._record.config
        self.scores = self._record.scores

    @functools.cached_property
    def tasks(self) -> dict[str, Earlier]:
        def earlier(task: _Task) -> Earlier:
            folder = (self.folder.parents[1] / task.artifacts).parent if task.artifacts else None
            known = (task.kind, task.digest, task.state)
            return Earlier(self, *known, folder, task.dependencies, task.reused_from)

        return {task.label: earlier(task) for task in self._record.tasks}

    @property
    def is_complete(self) -> bool:
        return all(task.folder for task in self.tasks.values())

    @property
    def results(self) -> Results:
        """Of the tasks whose entries are still in the store."""
        outputs = (
            (task.label, task.kind, self.folder.parents[1] / task.artifacts)
            for task in self._record.tasks
            if task.artifacts
        )
        return Results.of(output for output in outputs if output[2].is_dir())

    def best_model(self) -> Path:
        """Never the second best in its place, as after `cache gc`."""
        name, folder = self.results.best_model or (None, None)
        if not folder or name != self._record.best_model:
            raise UsageError(f"the store has no best model of the run {self.name}")
        return folder

    def to_json(self, is_running: bool) -> dict[str, Any]:
        return {
            "name": self.name,
            "started": self.started.isoformat(),
            "experiment": self.experiment,
            "state": "running" if is_running else self.state,
            "best-model": self._record.best_model,
            "scores": self.scores,
        }

    @property
    def state(self) -> str:
        if any(task.state == "failed" for task in self.tasks.values()):
            return "failed"
        if self._record.passed is False:
            return "gate-failed"
        return "done" if self.is_complete else "stopped"


class NoRunError(UsageError):
    pass


def listed(work_dir: Path) -> list[Run]:
    """The oldest first."""
    runs = []
    for path in work_dir.glob(f"runs/*/{record.FILE_NAME}"):
        try:
            runs.append(Run(path))
        except MtgraphError as error:  # one record must not lock the user out of the others
            print(f"warning: {error}", file=sys.stderr)
    return sorted(runs, key=lambda run: run.started)


def find(work_dir: Path, name: str, only_done: bool = False) -> Run:
    """By its name or either end of that, by its folder, or as `latest` or `previous`.

    Those two count only the runs that evaluated a model, and with `only_done` those of them that
    came to their end and passed any gate. A work directory means its latest.
    """
    if (path := Path(name) / record.FILE_NAME).is_file():
        return Run(path.resolve())
    if (Path(name) / "runs").is_dir():
        return find(Path(name).resolve(), "latest", only_done)
    runs = listed(work_dir)
    if back := _FROM_THE_END.get(name):
        scored = [run for run in runs if run.scores and (run.state == "done" or not only_done)]
        if len(scored) < back:
            raise NoRunError(f"{work_dir} has no {name} run with scores")
        return scored[-back]
    matches = [run for run in runs if run.name.endswith(f"-{name}")]
    matches = matches or [run for run in runs if run.name.startswith(name)]
    if len(matches) > 1:
        raise UsageError(f'"{name}" could be {matches[0].name} or {matches[1].name}')
    if not matches:
        problem = unknown("run", name, [*_FROM_THE_END, *(run.name for run in runs[-5:])])
        raise UsageError(f"{work_dir}: {problem}")
    return matches[0]
