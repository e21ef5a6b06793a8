"""The past runs of a work directory."""

import functools
import sys
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec

from mtgraph import digest, versioned
from mtgraph.config import roles, swept_values
from mtgraph.config.directions import serves
from mtgraph.config.model_data import is_same_pair
from mtgraph.config.settings.base import LanguagePair
from mtgraph.errors import MtgraphError, UsageError
from mtgraph.history import cost, record
from mtgraph.history.cost import Cost
from mtgraph.history.results import Results
from mtgraph.store.store import OUTPUT, Entry
from mtgraph.suggest import unknown

PIN = "pinned"  # An empty file of this name in its folder pins a run.
IDENTITY_DIGITS = 6
_FROM_THE_END = {"latest": 1, "previous": 2}


class _Task(msgspec.Struct, rename="kebab"):
    label: str
    kind: str
    digest: str
    state: str
    artifacts: str | None
    dependencies: list[str]
    reused_from: str | None = None
    seconds: float | None = None
    checkpoint: str | None = None
    pair: str | None = None
    variant: dict[str, Any] = {}
    dataset: str | None = None
    training_sets: dict[str, int] = {}


class _Direction(msgspec.Struct, rename="kebab"):
    pair: str
    best_model: str | None
    best_variant: dict[str, Any]
    passed: bool | None


class _Record(msgspec.Struct, rename="kebab"):
    started: datetime
    experiment: str
    config: dict[str, Any]
    tasks: list[_Task]
    best_model: str | None = None
    best_variant: dict[str, Any] = {}
    passed: bool | None = None
    directions: list[_Direction] = []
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
    checkpoint: Path | None  # that it left, which may be gone too
    pair: str | None
    variant: dict[str, Any]
    dataset: str | None  # the name of the one that it cleaned
    training_sets: dict[str, int]  # of a merge: its number for each, by the label of its last task


@dataclass(frozen=True, eq=False)
class Direction:
    """What a run has come to in one of the directions that it translates."""

    run: "Run"
    pair: str
    best_model: str | None
    best_variant: dict[str, Any]
    passed: bool | None

    @property
    def tasks(self) -> dict[str, Earlier]:
        """Its own tasks, and those that it shares with another direction."""
        pairs, tasks = [direction.pair for direction in self.run.directions], self.run.tasks
        return {label: t for label, t in tasks.items() if serves(t.pair, self.pair, pairs)}

    @property
    def languages(self) -> LanguagePair:
        return LanguagePair(*self.pair.split("-"))

    @functools.cached_property
    def scores(self) -> dict[str, dict[str, Any]]:
        """The best model's, by the test set's identity. An unknown one equals no other run's."""
        return {
            row["dataset-id"] or f"{self.run.name}/{row['dataset']}": row
            for row in self.run.scores
            if (row["pair"], row["model"]) == (self.pair, self.best_model)
        }

    @property
    def results(self) -> Results:
        """Of the tasks whose entries are still in the store."""
        outputs = (
            (label, t.kind, t.folder / OUTPUT, t.variant)
            for label, t in self.tasks.items()
            if t.folder
        )
        return Results.of(output for output in outputs if output[2].is_dir())

    def model_folder(self) -> Path:
        """Return the best model, and never the second best in its place, as after `cache gc`."""
        name, folder = self.results.best_model or (None, None)
        if not folder or name != self.best_model:
            cause = (
                "it has been removed, as by `cache gc`" if self.best_model else "the run made none"
            )
            raise UsageError(f"the store has no best model of the run {self.run.name}: {cause}")
        return folder

    @property
    def stored_scores(self) -> list[dict[str, Any]]:
        """The best model's evaluations that are still in the store, even if the model is not."""
        return [
            row
            for row in self.results.scores
            if row["model"] == self.best_model
            and swept_values.belongs_to(row.get("variant", {}), self.best_variant)
        ]

    @functools.cached_property
    def best_entry(self) -> Path | None:
        """The folder of the entry that holds the best model, if that is still in the store."""
        name = roles.RANKING_KIND if self.best_variant else self.best_model
        for label, task in self.tasks.items():
            if label.replace(f"-{self.pair}", "", 1) == name and task.folder:
                return task.folder if (task.folder / OUTPUT / "model").is_dir() else None
        return None

    def to_json(self) -> dict[str, Any]:
        return {
            "pair": self.pair,
            "best-model": self.best_model,
            "best-variant": self.best_variant,
            "passed": self.passed,
            "model-stored": self.best_entry is not None,
        }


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

    @property
    def work_dir(self) -> Path:
        return self.folder.parents[1]

    @functools.cached_property
    def directions(self) -> list[Direction]:
        # A run that only prepares data has recorded none, and nor has the first release.
        whole, pair = self._record, "{src}-{trg}".format_map(self.config["experiment"])
        only = _Direction(pair, whole.best_model, whole.best_variant, whole.passed)
        return [Direction(self, *msgspec.structs.astuple(d)) for d in whole.directions or [only]]

    @property
    def is_pinned(self) -> bool:
        return (self.folder / PIN).exists()

    @property
    def cost(self) -> Cost:
        done = (task.seconds or 0 for task in self._record.tasks if task.state == "done")
        return cost.of_run(self.folder, sum(done))

    def has_started(self, label: str) -> bool:
        return record.log_of(self.folder, label).exists()

    @functools.cached_property
    def scores(self) -> list[dict[str, Any]]:
        """One row for each model and test set. They are in the record, so they outlast `gc`."""
        rows = self._record.scores
        evaluations = [t.folder for t in self.tasks.values() if t.kind == "evaluate" and t.folder]
        # The first release recorded neither `pair` nor `dataset-id`.
        folders = evaluations if len(evaluations) == len(rows) else [None] * len(rows)
        return [
            row
            | {"pair": row.get("pair", self.directions[0].pair)}
            | {"dataset-id": row.get("dataset-id") or (folder and _identity_of_inputs(folder))}
            for row, folder in zip(rows, folders, strict=True)
        ]

    @functools.cached_property
    def tasks(self) -> dict[str, Earlier]:
        def earlier(task: _Task) -> Earlier:
            folder = (self.work_dir / task.artifacts).parent if task.artifacts else None
            checkpoint = self.work_dir / task.checkpoint if task.checkpoint else None
            known = (task.kind, task.digest, task.state, folder, task.dependencies)
            about = (task.pair, task.variant, task.dataset, task.training_sets)
            return Earlier(self, *known, task.reused_from, checkpoint, *about)

        return {task.label: earlier(task) for task in self._record.tasks}

    @property
    def is_complete(self) -> bool:
        return all(task.folder for task in self.tasks.values())

    def direction(self, pair: LanguagePair | None) -> Direction:
        """Return the one for these languages if there is one, and otherwise the first."""
        own = (each for each in self.directions if pair and is_same_pair(each.languages, pair))
        return next(own, self.directions[0])

    def to_json(self, is_running: bool) -> dict[str, Any]:
        return {
            "name": self.name,
            "started": self.started.isoformat(),
            "experiment": self.experiment,
            "state": "running" if is_running else self.state,
            "best-model": self._record.best_model,
            "scores": self.scores,
            "pair": self.directions[0].pair,
            "directions": [direction.to_json() for direction in self.directions],
            "pinned": self.is_pinned,
            "cost": msgspec.to_builtins(self.cost),
        }

    @property
    def state(self) -> str:
        if any(task.state == "failed" for task in self.tasks.values()):
            return "failed"
        if self._record.passed is False:
            return "gate-failed"
        return "done" if self.is_complete else "stopped"


def _identity_of_inputs(evaluation: Path) -> str | None:
    """Identify the test set of an evaluation by its manifest, which outlasts the entry."""
    if not (entry := Entry.remembered(evaluation)):
        return None
    made = entry.manifest.provenance
    texts = [made.inputs.get("source.zst"), made.inputs.get("reference.zst"), made.files]
    return digest.of_value(texts)[:IDENTITY_DIGITS]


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


def find(
    work_dir: Path, name: str, only_done: bool = False, pair: LanguagePair | None = None
) -> Run:
    """By its name or either end of that, by its folder, or as `latest` or `previous`.

    Those two count only the runs that evaluated a model, and with `only_done` those of them that
    came to their end and passed any gate, and with `pair` those of that direction. A work
    directory means its latest.
    """
    if (path := Path(name) / record.FILE_NAME).is_file():
        return Run(path.resolve())
    if (Path(name) / "runs").is_dir():
        return find(Path(name).resolve(), "latest", only_done, pair)
    runs = listed(work_dir)
    if back := _FROM_THE_END.get(name):
        scored = [run for run in runs if run.scores and (run.state == "done" or not only_done)]
        if pair:
            scored = [run for run in scored if is_same_pair(run.direction(pair).languages, pair)]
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
