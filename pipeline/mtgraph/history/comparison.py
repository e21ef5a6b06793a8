"""Pairs two runs' scores for `compare`."""

from collections.abc import Callable, Iterator
from typing import Any

from mtgraph.errors import UsageError
from mtgraph.history.runs import Direction, Run
from mtgraph.metrics.gate import Trial
from mtgraph.metrics.measured import Measured
from mtgraph.text.wording import set_name


def trials(first: Run, second: Run, warn: Callable[[str], None]) -> Iterator[Trial]:
    """Pair the two runs' best models on each test set whose references they share."""
    shared = [(a, b) for a in first.directions for b in second.directions if a.pair == b.pair]
    if not shared:
        ours, theirs = (" and ".join(d.pair for d in run.directions) for run in (first, second))
        raise UsageError(f"the run {first.name} translates {ours}, but {second.name} {theirs}")
    for old, new in shared:
        yield from _of_direction(old, new, f"{new.pair} " if len(shared) > 1 else "", warn)


def _of_direction(
    old: Direction, new: Direction, prefix: str, warn: Callable[[str], None]
) -> Iterator[Trial]:
    first, second = old.run, new.run
    before, after = (
        {
            (measured := Measured.load(row["folder"])).references: (row, measured)
            for row in _stored_scores(direction)
        }
        for direction in (old, new)
    )
    if not before.keys() & after.keys():
        raise UsageError(
            f"these runs have no scores on the same references: {first.name} has "
            f"{_test_sets(old)}, and {second.name} has {_test_sets(new)}. To score the first "
            "on the second's test sets, run the second's config with "
            f"--set gate.baseline=run:{first.name}"
        )
    for references, (row, measured) in after.items():
        if references in before:
            name, identity = prefix + row["dataset"], row.get("dataset-id")
            yield Trial(name, measured, before[references][1], dataset_id=identity)
        else:
            name = set_name(row["dataset"], row.get("dataset-id"))
            warn(f"{first.name} has no scores on the references of {name}")


def _stored_scores(direction: Direction) -> list[dict[str, Any]]:
    run = direction.run
    if not direction.scores:
        raise UsageError(f"the run {run.name} has no scores: it did not evaluate a model")
    rows = direction.stored_scores
    if len(rows) < len(direction.scores):
        raise UsageError(
            f"the evaluations of the run {run.name} have been removed from the store, as by "
            "`cache gc`, and a comparison needs each sentence's score. `mtgraph runs` still has "
            "its totals, and running its config again restores the rest"
        )
    return rows


def _test_sets(direction: Direction) -> str:
    rows = direction.scores.values()
    return ", ".join(set_name(row["dataset"], row["dataset-id"]) for row in rows)
