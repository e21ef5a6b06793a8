"""Finds the data of a run's best model among the entries of the store."""

import itertools

from mtgraph.config import swept_values
from mtgraph.config.sections.evaluation import ModelData
from mtgraph.config.settings import lineage
from mtgraph.config.settings.base import LanguagePair
from mtgraph.history.runs import Direction
from mtgraph.plan import earlier
from mtgraph.store.store import Entry


def of_best_model(direction: Direction) -> ModelData | None:
    """Return nothing if the store has lost it."""
    merge, recorded = _entry_of_best(direction, "merge"), _entry_of_best(direction, "lineage")
    # Where a lineage adds nothing, leaving it out gives a repeated run the same config.
    if merge and recorded:
        described = earlier.read_description(recorded.output / lineage.DESCRIPTION)
        recorded = recorded if described.inherits else None
    if not (merge or recorded):
        return None
    languages = direction.languages
    return ModelData(
        languages.src,
        languages.trg,
        _test_names(direction, merge, languages) if merge else [],
        corpora=str(merge.output) if merge else None,
        lineage=str(recorded.output) if recorded else None,
    )


def _entry_of_best(direction: Direction, kind: str) -> Entry | None:
    """Return the entry of this kind that the best variant has, if it is still whole."""
    best = direction.results.best_variant
    for task in direction.tasks.values():
        if task.kind == kind and task.folder and swept_values.belongs_to(task.variant, best):
            return Entry.whole(task.folder)
    return None


def _test_names(direction: Direction, merge: Entry, languages: LanguagePair) -> list[str]:
    """Name each of the merge's test sets after an evaluation that has read it."""
    folders = [
        task.folder for task in direction.tasks.values() if task.kind == "evaluate" and task.folder
    ]
    evaluations = [
        entry.manifest.provenance for entry in filter(None, map(Entry.remembered, folders))
    ]
    names, files = [], merge.manifest.files
    for index in itertools.takewhile(
        lambda index: f"test-{index}.{languages.src}.zst" in files, itertools.count()
    ):
        sides = {
            files[f"test-{index}.{side}.zst"].sha256 for side in (languages.src, languages.trg)
        }
        found = (e.settings["dataset"] for e in evaluations if sides <= set(e.inputs.values()))
        names.append(next((name for name in found if name not in names), f"test-{index}"))
    return names
