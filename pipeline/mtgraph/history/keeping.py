"""Which of the past runs' entries are worth keeping, and the pinning and deleting of runs."""

import contextlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mtgraph.errors import MtgraphError, UsageError
from mtgraph.history import runs
from mtgraph.history.runs import Direction, Earlier, Run
from mtgraph.store import cleanup, full_disks, leases
from mtgraph.store.cleanup import Collected, PastRun, Worth
from mtgraph.store.store import OUTPUT, Store

# What a model needs beside itself to be compared, used as a baseline, fine-tuned and shipped.
_COMPANION_KINDS = {"merge", "lineage", "evaluate", "evaluate-earlier", "gate", "report", "export"}
_METRIC = "chrf"  # Every evaluation has it.
_LEAST_SENTENCES_TO_TRUST = 100


@dataclass(frozen=True)
class _Model:
    """A model in the store, with each run's direction whose result it is, the oldest first."""

    folder: Path  # of its entry
    directions: list[Direction]

    @property
    def scores(self) -> dict[str, dict[str, Any]]:
        rows = (item for direction in self.directions for item in direction.scores.items())
        return {identity: row for identity, row in rows if _METRIC in row}

    @property
    def has_failed(self) -> bool:
        verdicts = {direction.passed for direction in self.directions}
        return False in verdicts and True not in verdicts

    def beats(self, other: "_Model") -> bool:
        """Whether it is known to be better on each of the other's test sets, and at the gate."""
        ours, theirs = self.scores, other.scores
        if (self.has_failed and not other.has_failed) or not ours.keys() >= theirs.keys():
            return False
        gains: list[float] = [
            ours[identity][_METRIC] - row[_METRIC] for identity, row in theirs.items()
        ]
        if any(gains):
            return min(gains) >= 0
        return self._tie_break > other._tie_break

    @property
    def _tie_break(self) -> tuple[int, bool, float]:
        return len(self.scores), not self.has_failed, self.directions[-1].run.started.timestamp()

    @property
    def promise(self) -> tuple[bool, bool, float]:
        """Orders models that share no evidence, for when one of them has to go."""
        rows = self.scores.values()
        # The first release did not record the number of sentences.
        sizes = (row.get("sentences", _LEAST_SENTENCES_TO_TRUST) for row in rows)
        is_trusted = max(sizes, default=0) >= _LEAST_SENTENCES_TO_TRUST
        return not self.has_failed, is_trusted, min((row[_METRIC] for row in rows), default=0)


def past_runs(work_dir: Path) -> Iterator[PastRun]:
    """Describe the runs for the store. This is lazy, so `gc` can first stop new runs starting."""
    listed = runs.listed(work_dir)
    for marker in work_dir.glob(f"runs/*/{runs.PIN}"):
        if marker.parent.name not in {run.name for run in listed}:
            raise MtgraphError(
                f"the run {marker.parent.name} is pinned, but its record cannot be read, so it is "
                f"not known what to keep; remove {marker} to go on without it"
            )
    worth: dict[Run, dict[Path, Worth]] = defaultdict(dict)
    for place, model in enumerate(sorted(_best_models(listed), key=lambda model: model.promise)):
        for direction in model.directions:
            companions = _companions(direction.tasks.values())
            worth[direction.run] |= dict.fromkeys(companions, Worth(cleanup.WITH_BEST, place))
            worth[direction.run][model.folder] = Worth(cleanup.BEST, place)
    for run in listed:
        if run.is_pinned:
            worth[run] |= dict.fromkeys(_kept_by_pin(run), Worth(cleanup.PINNED))
        yield PastRun(run.name, run.started.timestamp(), _folders(run), worth[run])


def pin(run: Run) -> None:
    with _frozen(run), full_disks.writing("the run's record", run.folder):
        (run.folder / runs.PIN).touch()


def unpin(run: Run) -> None:
    (run.folder / runs.PIN).unlink(missing_ok=True)


def delete(run: Run) -> Collected:
    """Remove a run's record and logs, and the entries that no other run uses."""
    store = Store(run.work_dir)
    with _frozen(run) as held:
        if run.is_pinned:
            raise UsageError(f"the run {run.name} is pinned; --unpin it first")
        if any(lease.run == run.name for lease in held):
            raise UsageError(f"the run {run.name} is running; stop it first")
        collected = cleanup.remove_entries_of(run.name, store, past_runs(run.work_dir), held)
        store.remove(run.folder)
    store.empty_trash()
    return collected


def _frozen(run: Run) -> contextlib.AbstractContextManager[list[leases.Lease]]:
    if run.folder.parent.name != "runs":
        raise UsageError(f"{run.folder} is not among the runs of a work directory")
    return leases.frozen(Store(run.work_dir))


def _best_models(listed: Iterable[Run]) -> Iterator[_Model]:
    """Yield each stored model that no other stored model of its experiment is known to beat."""
    experiments: dict[tuple[str, str], dict[Path, _Model]] = defaultdict(dict)
    for direction in (direction for run in listed for direction in run.directions):
        if folder := direction.best_entry:
            models = experiments[direction.run.experiment, direction.pair]
            models.setdefault(folder, _Model(folder, [])).directions.append(direction)
    for models in experiments.values():
        for model in models.values():
            if not any(rival.beats(model) for rival in models.values()):
                yield model


def _companions(tasks: Iterable[Earlier]) -> set[Path]:
    return {t.folder for t in tasks if t.folder and t.kind in _COMPANION_KINDS}


def _kept_by_pin(run: Run) -> set[Path]:
    """Return the run's models with their companions or, if it has no model, all that it has."""
    models = {folder for folder in _folders(run) if (folder / OUTPUT / "model").is_dir()}
    return models | _companions(run.tasks.values()) if models else _folders(run)


def _folders(run: Run) -> set[Path]:
    return {folder for t in run.tasks.values() for folder in (t.folder, t.checkpoint) if folder}
