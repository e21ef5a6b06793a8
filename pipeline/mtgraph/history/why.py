"""Why each pending task is pending."""

import dataclasses
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from mtgraph.config.validated import Config
from mtgraph.history.changes import Change, Comparison
from mtgraph.history.outcome import Outcome, entries_of
from mtgraph.history.runs import Earlier, Run
from mtgraph.plan.graph import Task
from mtgraph.store import checkpoints
from mtgraph.store.store import Entry

_NEW = "it is new: no earlier run has a result for it"


@dataclass(frozen=True)
class Explanation:
    outcome: Outcome
    since: str | None  # the run that it is compared with
    causes: list[Change]  # its own
    waits_for: list[str]  # the pending parents
    roots: list[str]  # the pending ancestors that have causes of their own

    def to_json(self) -> dict[str, object]:
        causes = [dataclasses.asdict(cause) for cause in self.causes]
        rest = {"since": self.since, "waits-for": self.waits_for, "roots": self.roots}
        return self.outcome.to_json() | {"causes": causes} | rest


def explain(
    planned: list[Outcome], config: Config, runs: list[Run], labels: Collection[str]
) -> list[Explanation]:
    """Explain the tasks with these labels and their roots. `runs` has the oldest first."""
    entries, found = entries_of(planned), dict[str, Explanation]()
    comparison = Comparison(config, [outcome.task for outcome in planned])
    for outcome in planned:
        if outcome.state == "pending":
            task = outcome.task
            parents = [found[label] for label in task.dependencies if label in found]
            roots = [root for parent in parents for root in _roots_through(parent)]
            known = _nearest_first(task, config, runs)
            since, causes = _own_causes(task, entries, comparison, known)
            if unfinished := _unfinished(outcome, known):
                causes = [*(cause for cause in causes if cause.how != _NEW), unfinished]
            waits_for = [parent.outcome.task.label for parent in parents]
            found[task.label] = Explanation(
                outcome, since, causes, waits_for, list(dict.fromkeys(roots))
            )
    wanted = {*labels, *(root for label in found.keys() & labels for root in found[label].roots)}
    return [explanation for label, explanation in found.items() if label in wanted]


def _roots_through(parent: Explanation) -> Iterator[str]:
    yield from parent.roots
    if parent.causes:
        yield parent.outcome.task.label


def _own_causes(
    task: Task, entries: Mapping[str, Entry], comparison: Comparison, known: list[Earlier]
) -> tuple[str | None, list[Change]]:
    def cause(how: str) -> list[Change]:
        return [Change("entry", task.label, how)]

    if task.step.acts_outside:
        return None, cause("it acts outside the store, so it is never cached")
    for earlier in known:
        if earlier.folder and (entry := Entry.remembered(earlier.folder)):
            found = comparison.since(earlier, entry.manifest.provenance, task, entries)
            if not found and not entry.folder.exists():
                found = cause("its entry is no longer in the store")
            elif not found and not Entry.described(entry.folder):
                found = cause("its entry is damaged: it has no manifest")
            elif not found and (flaw := next(entry.flaws(), None)):
                found = cause(f"its entry is damaged: {flaw}")
            elif not found and all(label in entries for label in task.dependencies):
                found = cause("it reads other files of its parents")
            return earlier.run.name, found
    if failed := next((earlier for earlier in known if earlier.state == "failed"), None):
        return failed.run.name, cause(f"it failed in the run {failed.run.name}")
    return None, cause(_NEW)


def _unfinished(outcome: Outcome, known: list[Earlier]) -> Change | None:
    """Tell of an earlier attempt at this very task, and of the checkpoint that it has left."""
    task, facts = outcome.task, []
    same = (e for e in known if e.digest == task.digest)
    last = next((e for e in same if e.folder or e.run.has_started(task.label)), None)
    if last and last.state in ("skipped", "pending"):
        facts.append(f"it was not finished in the run {last.run.name}")
    # While a parent is pending, only the record knows where the checkpoint is.
    checkpoint = outcome.checkpoint or (last and last.checkpoint)
    if checkpoint and checkpoints.saved_files(checkpoint):
        facts.append(f"it resumes from {checkpoints.described(checkpoint)}")
    elif facts and task.step.resumes:
        facts.append("there is no checkpoint, so it starts again")
    return Change("entry", task.label, "; ".join(facts)) if facts else None


def _nearest_first(task: Task, config: Config, runs: list[Run]) -> list[Earlier]:
    """Prefer the very same task, then one of the same experiment, then the latest."""
    known = [earlier for run in reversed(runs) if (earlier := run.tasks.get(task.label))]
    return sorted(known, key=lambda e: (e.digest != task.digest, e.run.experiment != config.name))
