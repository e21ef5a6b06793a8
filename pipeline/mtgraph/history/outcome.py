"""Where each task stands, before a run or after it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from mtgraph.errors import MtgraphError
from mtgraph.plan.graph import Kept, Task
from mtgraph.store import checkpoints
from mtgraph.store.store import Entry, Store, key_of

State = Literal["pending", "cached", "done", "failed", "skipped"]
Fetch = Callable[[Task, str], Entry | None]  # by its key, from elsewhere into the store

INTERRUPTED = "interrupted"
FETCHED = "from the shared cache"


@dataclass(frozen=True)
class Outcome:
    task: Task
    state: State
    entry: Entry | None = None
    reason: str | None = None  # why it failed or was skipped, or where its entry came from
    log: Path | None = None
    checkpoint: Path | None = None  # from which an unfinished task will resume

    @property
    def was_interrupted(self) -> bool:
        return self.state == "skipped" and self.reason == INTERRUPTED

    @property
    def was_stopped(self) -> bool:
        """Whether it was interrupted after it had begun."""
        return self.was_interrupted and bool(self.log or self.checkpoint)

    def to_json(self) -> dict[str, object]:
        return {
            "label": self.task.label,
            "kind": self.task.kind,
            "pair": self.task.pair,
            "variant": self.task.variant,
            "digest": self.task.digest,
            "state": self.state,
            "artifacts": str(self.entry.output) if self.entry else None,
            "dependencies": self.task.dependencies,
            "checkpoint": str(self.checkpoint) if self.checkpoint else None,
        }


def entries_of(outcomes: Iterable[Outcome]) -> dict[str, Entry]:
    return {outcome.task.label: outcome.entry for outcome in outcomes if outcome.entry}


def checkpoint_of(task: Task, entries: Mapping[str, Entry], store: Store) -> Path | None:
    """Return the folder from which the task would resume, if it has saved anything there."""
    if not task.step.resumes or not all(label in entries for label in task.dependencies):
        return None
    try:
        folder = store.holding(task.step).checkpoint(key_of(task.step, entries))
    except MtgraphError:  # A parent left too little, which is the task's own failure to report.
        return None
    return folder if checkpoints.saved_files(folder) else None


def plan(tasks: list[Task], store: Store, fetch: Fetch | None = None) -> Iterator[Outcome]:
    """Cached or pending. A pending task may yet turn out cached, once its inputs are known."""
    entries: dict[str, Entry] = {}
    for task in tasks:
        outcome = _kept(task, task.kept) if task.kept else _look_up(task, entries, store, fetch)
        entries |= entries_of([outcome])
        yield outcome


def _kept(task: Task, kept: Kept) -> Outcome:
    if not (entry := Entry.whole(kept.folder)):
        raise MtgraphError(f"{kept.folder} has just been removed or altered; run again")
    return Outcome(task, "cached", entry, str(kept))


def _look_up(
    task: Task, entries: Mapping[str, Entry], store: Store, fetch: Fetch | None
) -> Outcome:
    if all(label in entries for label in task.dependencies):
        key = key_of(task.step, entries)
        if entry := store.holding(task.step).find(task.step, key):
            return Outcome(task, "cached", entry)
        if fetch and (entry := fetch(task, key)):
            return Outcome(task, "cached", entry, FETCHED)
    return Outcome(task, "pending", checkpoint=checkpoint_of(task, entries, store))
