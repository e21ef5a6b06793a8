"""Lets the entries of an earlier run stand in for tasks whose digests have changed since."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path

from mtgraph.config.validated import Config
from mtgraph.errors import UsageError
from mtgraph.history import changes, runs
from mtgraph.history.changes import Change
from mtgraph.history.runs import Run
from mtgraph.plan import datasets, graph
from mtgraph.plan.graph import Kept, Task
from mtgraph.store.store import Entry, Store, key_of
from mtgraph.suggest import unknown


def tasks_reusing(
    config: Config, store: Store, name: str, kinds: Collection[str], tell: Callable[[str], None]
) -> list[Task]:
    """Keeps these kinds and their ancestors, unless their data differs.

    With no kinds, it keeps each task of which only the code has changed.
    """
    run, tasks = _run(store.work_dir, name), graph.target_tasks(config)
    chosen = _with_ancestors(tasks, kinds)
    if any(task.kind == "merge" for task in tasks if task.label in chosen):
        _require_same_sets(run, config)

    choice = _Choice(run, config, store, tell)
    for task in tasks:
        is_ready = choice.look_up(task)
        if task.label in chosen or (is_ready and not kinds and not task.step.reads_run_record):
            choice.consider(task, despite_settings=task.label in chosen)
        if task.kind in kinds and (task.label in choice.gone or task.label not in choice.entries):
            raise UsageError(f"--keep: the store has no {task.label} of the run {run.name}")
    return graph.target_tasks(config, choice.kept) if choice.kept else tasks


@dataclass
class _Choice:
    run: Run
    config: Config
    store: Store
    tell: Callable[[str], None]
    kept: dict[str, Kept] = field(default_factory=dict)
    entries: dict[str, Entry] = field(default_factory=dict)  # what each task comes to
    gone: set[str] = field(default_factory=set)  # those of which only the manifest is left

    def look_up(self, task: Task) -> bool:
        """Whether its parents are settled, so that the store can be asked."""
        if not all(label in self.entries for label in task.dependencies):
            return False
        if own := self.store.holding(task.step).find(task.step, key_of(task.step, self.entries)):
            self.entries[task.label] = own
        return True

    def consider(self, task: Task, despite_settings: bool) -> None:
        label, earlier = task.label, self.run.tasks.get(task.label)
        if not earlier or not earlier.folder:
            return
        if not (entry := Entry.remembered(earlier.folder)):
            raise UsageError(f"--reuse: nothing is known any more of {label} in {self.run.name}")
        if entry == self.entries.get(label) and self.gone.isdisjoint(task.dependencies):
            return
        made = entry.manifest.provenance
        found = changes.since(earlier, made, task, self.entries, self.config.values)
        if obstacle := _obstacle(found, despite_settings):
            if label not in self.entries and obstacle.type != "parent":
                advice = f"; --keep {task.kind} keeps it" * (obstacle.type == "setting")
                self.tell(f"note: {label} is not reused: {obstacle}{advice}")
        elif any(entry.flaws()):
            if label not in self.entries:
                self.tell(f"note: the store has lost {label} of that run, so it is made again")
                self.entries[label] = entry
                self.gone.add(label)
        else:
            origin = earlier.reused_from or self.run.name
            self.entries[label] = entry
            self.kept[label] = Kept(entry.folder, origin, earlier.digest, list(map(str, found)))


def _run(work_dir: Path, name: str) -> Run:
    try:
        return runs.find(work_dir, name)
    except runs.NoRunError:  # one that stopped short of evaluating is still worth reusing
        if name == "latest" and (whole := [r for r in runs.listed(work_dir) if r.is_complete]):
            return whole[-1]
        raise


def _obstacle(found: list[Change], is_chosen: bool) -> Change | None:
    if not is_chosen:
        return next((change for change in found if not change.is_code), None)
    if data := next((change for change in found if change.type == "file"), None):
        raise UsageError(f"--keep: the {data}, so what was made from it cannot stand in")
    return None


def _with_ancestors(tasks: list[Task], kinds: Collection[str]) -> set[str]:
    keepable = sorted({task.kind for task in tasks if not task.step.reads_run_record})
    if stray := [kind for kind in kinds if kind not in keepable]:
        raise UsageError(f"--keep: {unknown('kind', stray[0], keepable)}")
    chosen: set[str] = set()
    for task in reversed(tasks):
        if task.kind in kinds or task.label in chosen:
            chosen |= {task.label, *task.dependencies}
    return chosen


def _require_same_sets(run: Run, config: Config) -> None:
    """An earlier merge would put its own sets under the names of ours."""
    if role := datasets.first_differing(run.config["datasets"], config.values["datasets"]):
        raise UsageError(f"--keep: the run {run.name} had another datasets.{role}")
