"""Follows each training pair of a run through cleaning, scoring and merging."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from mtgraph.config import swept_values
from mtgraph.config.settings.base import LanguagePair
from mtgraph.corpus import places
from mtgraph.corpus.segments import Corpus, read_segments
from mtgraph.errors import DataError, UsageError
from mtgraph.filters import reasons
from mtgraph.history import runs
from mtgraph.history.runs import Earlier, Run
from mtgraph.store.store import Entry


class DroppedPair(NamedTuple):
    dataset: str
    line: str
    reason: str
    score: str  # empty if the pair was not scored
    source: str
    target: str


@dataclass(frozen=True)
class _TrainingSet:
    name: str
    places: Path
    cleaned: Entry
    after_scoring: Path | None  # its file of reasons, if the run got that far
    after_merging: Path | None


def find_run(work_dir: Path, name: str) -> Run:
    """Here `latest` also means a run that stopped short of a model, as with `--target merge`."""
    if name != "latest":
        return runs.find(work_dir, name)
    for run in reversed(runs.listed(work_dir)):
        if any(task.kind == "clean" and task.folder for task in run.tasks.values()):
            return run
    raise UsageError(f"{work_dir} has no run that cleaned any data")


def of_run(run: Run, tell: Callable[[str], None]) -> Iterator[DroppedPair]:
    """Return the pairs in the order of their files. Whatever is missing is found out at once."""
    return itertools.chain.from_iterable(map(_of_set, _training_sets(run, tell)))


def _training_sets(run: Run, tell: Callable[[str], None]) -> list[_TrainingSet]:
    tasks = _of_one_variant(run, tell)
    merge = next((task for task in tasks.values() if task.kind == "merge"), None)
    numbers = merge.training_sets if merge else {}
    scoring = {
        parent: label
        for label, task in tasks.items()
        if task.kind == "bicleaner"
        for parent in task.dependencies
    }
    cleaning = [label for label, task in tasks.items() if task.kind == "clean"]
    if not any(tasks[label].folder for label in cleaning):
        raise UsageError(
            f"the run {run.name} has not cleaned any data in pairs; "
            "its report has the counts and samples of monolingual text and distilled pairs"
        )

    found = []
    for label in sorted(cleaning, key=lambda label: numbers.get(scoring.get(label, ""), 0)):
        clean, scored = tasks[label], tasks.get(scoring.get(label, ""))
        if not clean.folder:
            tell(f"note: {label} did not finish, so its pairs are not listed")
            continue
        [dataset] = (tasks[p] for p in clean.dependencies if tasks[p].kind == "dataset")
        after_scoring = after_merging = None
        read_from = _entry(dataset, places.FILE_NAME).output / places.FILE_NAME
        if scored and scored.folder:
            after_scoring = _entry(scored, reasons.FILE_NAME).output / reasons.FILE_NAME
        if merge and merge.folder:
            name = reasons.of_training_set(numbers[scoring[label]])
            after_merging = _entry(merge, name).output / name
        cleaned = _entry(clean, reasons.FILE_NAME, whole=True)
        found.append(
            _TrainingSet(clean.dataset or label, read_from, cleaned, after_scoring, after_merging)
        )
    if not (merge and merge.folder):
        stage = "merging" if all(each.after_scoring for each in found) else "scoring"
        tell(f"note: the run {run.name} did not finish {stage}, which may drop more")
    return found


def _of_one_variant(run: Run, tell: Callable[[str], None]) -> dict[str, Earlier]:
    """Return the tasks of a sweep's best variant, or else those of any one variant."""
    direction = run.directions[0]
    chosen: dict[str, Any] = dict(direction.best_variant)
    merges_first = sorted(direction.tasks.values(), key=lambda task: task.kind != "merge")
    for task in merges_first:
        chosen = task.variant | chosen
    tasks = {
        label: task
        for label, task in direction.tasks.items()
        if swept_values.belongs_to(task.variant, chosen)
    }
    if any(t.variant for t in tasks.values() if t.kind in ("clean", "bicleaner", "merge")):
        tell(f"note: these are the pairs of the variant {swept_values.described(chosen)}")
    return tasks


def _entry(task: Earlier, name: str, whole: bool = False) -> Entry:
    """Return the task's entry, once that file, or the `whole` entry, is known to be sound."""
    assert task.folder
    where = f"the {task.kind} entry of the run {task.run.name}"
    if not (entry := Entry.described(task.folder)):
        raise UsageError(
            f"{where} is no longer in the store, as after `cache gc`; "
            "run its config with --target merge to make it again"
        )
    if name not in entry.manifest.files:
        raise UsageError(
            f"{where} was made by a release that did not record what it dropped; "
            "run its config with --target merge, and without --reuse"
        )
    if flaw := next(entry.flaws(only=None if whole else name), None):
        raise DataError(f"{entry.folder} is damaged: {flaw}; a new run makes it again")
    return entry


def _of_set(training_set: _TrainingSet) -> Iterator[DroppedPair]:
    folder, made = training_set.cleaned.output, training_set.cleaned.manifest.provenance
    languages = LanguagePair(made.settings["src"], made.settings["trg"])
    kept = iter(Corpus.at(folder, languages))
    broke_a_rule = iter(Corpus.at(folder, languages, reasons.DROPPED_CORPUS))
    scoring, merging = (
        read_segments(path) if path else itertools.repeat("")
        for path in (training_set.after_scoring, training_set.after_merging)
    )
    cleaning = read_segments(folder / reasons.FILE_NAME)
    for reason, (line, part) in zip(cleaning, places.read(training_set.places), strict=False):
        if reason:
            pair, score = next(broke_a_rule), ""
        else:
            pair, (reason, _, score) = next(kept), next(scoring).partition("\t")
            reason = reason or next(merging)
        if reason:
            name = f"{training_set.name} ({part})" if part else training_set.name
            yield DroppedPair(name, str(line), reason, score, *pair)
