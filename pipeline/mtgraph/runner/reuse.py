"""Lets the entries of an earlier run stand in for tasks whose digests have changed since."""

from collections.abc import Callable, Collection
from pathlib import Path

from mtgraph.config import datasets
from mtgraph.config.suggest import unknown
from mtgraph.config.validated import Config
from mtgraph.errors import UsageError
from mtgraph.runner import changes, graph, runs
from mtgraph.runner.changes import Change
from mtgraph.runner.graph import Kept, Task
from mtgraph.runner.runs import Run
from mtgraph.runner.store import Entry, Store, key_of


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

    kept, entries, moved = dict[str, Kept](), dict[str, Entry](), set[str]()
    for task in tasks:
        is_ready = all(label in entries for label in task.dependencies)
        key = key_of(task.step, entries) if is_ready else None
        if key and (own := store.holding(task.step).find(task.step, key)):
            entries[task.label] = own
        is_wanted = task.label in chosen or (is_ready and not kinds)
        if not is_wanted or task.step.reads_run_record:
            continue
        earlier = run.tasks.get(task.label)
        if not earlier or not earlier.folder or not (entry := Entry.whole(earlier.folder)):
            if task.kind in kinds and task.label not in entries:
                raise UsageError(f"--keep: the store has no {task.label} of the run {run.name}")
            continue
        if entry == entries.get(task.label):
            continue
        found = changes.since(earlier, entry.manifest.provenance, task, entries, config.values)
        if obstacle := _obstacle(found, task.label in chosen):
            if task.label not in entries and moved.isdisjoint(task.dependencies):
                advice = f"; --keep {task.kind} keeps it" * (obstacle.type == "setting")
                tell(f"note: {task.label} is not reused: {obstacle}{advice}")
            moved.add(task.label)
            continue
        entries[task.label] = entry
        origin = earlier.reused_from or run.name
        kept[task.label] = Kept(entry.folder, origin, earlier.digest, list(map(str, found)))
    return graph.target_tasks(config, kept) if kept else tasks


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
