"""Where each task stands, before a run or after it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from mtgraph.runner.graph import Task
from mtgraph.runner.store import Entry, Store, key_of

State = Literal["pending", "cached", "done", "failed", "skipped"]


@dataclass(frozen=True)
class Outcome:
    task: Task
    state: State
    entry: Entry | None = None
    reason: str | None = None  # why it failed or was skipped
    log: Path | None = None

    def to_json(self) -> dict[str, object]:
        return {
            "label": self.task.label,
            "kind": self.task.kind,
            "digest": self.task.digest,
            "state": self.state,
            "artifacts": str(self.entry.output) if self.entry else None,
            "dependencies": self.task.dependencies,
        }


def plan(tasks: list[Task], store: Store) -> list[Outcome]:
    """Cached or pending. A pending task may yet turn out cached, once its inputs are known."""
    entries: dict[str, Entry] = {}
    for task in tasks:
        if all(label in entries for label in task.dependencies) and (
            entry := store.holding(task.step).find(task.step, key_of(task.step, entries))
        ):
            entries[task.label] = entry
    return [
        Outcome(task, "cached" if task.label in entries else "pending", entries.get(task.label))
        for task in tasks
    ]
