"""Records what this run's models have trained on, and finds what they can fairly be tested on."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import msgspec

from mtgraph.config.settings import lineage as files
from mtgraph.config.settings.lineage import Comparison, EarlierSet, Overlap, Settings
from mtgraph.corpus.segments import Corpus
from mtgraph.filters import lineage
from mtgraph.filters.lineage import Lineage, NamedSet
from mtgraph.steps.job import Job


def run(settings: Settings, job: Job) -> None:
    start, baseline = (
        Lineage.load(folder) if folder.exists() else None
        for folder in (job.inputs / "start", job.inputs / "baseline")
    )
    own = [
        NamedSet(name, list(Corpus.at(job.inputs, settings, f"test-{index}")))
        for index, name in enumerate(settings.test_sets)
    ]
    seen, sources = job.outputs / files.SEEN, job.inputs / "sources.zst"
    inherited_seen = start.seen if start else None
    lineage.write_seen(seen, sources if settings.trains else None, inherited_seen, job.scratch)

    def unseen(model: Lineage | None) -> list[tuple[NamedSet, int]]:
        """Return its test sets without what either model trained on, and how much that was."""
        if not (model and settings.uses_baseline_tests):
            return []
        sets = model.test_sets()
        rows = map(set.union, lineage.trained_on(seen, sets), lineage.trained_on(model.seen, sets))
        return [
            (replace(each, pairs=[p for n, p in enumerate(each.pairs) if n not in out]), len(out))
            for each, out in zip(sets, rows, strict=True)
        ]

    of_baseline = unseen(baseline)
    earlier = list(_new_sets(of_baseline, own))
    pairs = (pair for each, _ in earlier for pair in each.pairs)
    Corpus.at(job.outputs, settings, files.EARLIER_TESTS).write(pairs)

    handed_on = list(_handed_on([each for each, _ in [*of_baseline, *unseen(start)]], own))
    inherits = bool(handed_on or start or not settings.trains)
    lineage.describe(job.outputs, own + handed_on, knows_training=True, inherits=inherits)

    seen_by_baseline = _rows_seen(baseline.seen if baseline else None, own)
    overlaps = list(map(Overlap, seen_by_baseline, _rows_seen(seen, own)))
    for each, overlap in zip(own, overlaps, strict=True):
        if count := len(overlap.with_candidate):
            job.events.warning(
                f"the model has trained on {count:,} of the {len(each.pairs):,} sentences of "
                f"{each.name}, so the scores there are too high"
            )
    comparison = Comparison(
        files.FORMAT,
        overlaps,
        [EarlierSet(each.name, len(each.pairs), left_out) for each, left_out in earlier],
        knows_baseline=_is_known(baseline),
        knows_start=_is_known(start) or not settings.has_start,
    )
    job.write_json(files.COMPARISON, msgspec.to_builtins(comparison))


def _is_known(model: Lineage | None) -> bool:
    return bool(model and model.description.knows_training)


def _rows_seen(seen: Path | None, sets: list[NamedSet]) -> list[list[int]]:
    return list(map(sorted, lineage.trained_on(seen, sets))) if seen else [[] for _ in sets]


def _new_sets(
    sets: list[tuple[NamedSet, int]], own: list[NamedSet]
) -> Iterator[tuple[NamedSet, int]]:
    """Leave out the sets that are compared on anyway."""
    known = {frozenset(each.pairs) for each in own}
    for each, left_out in sets:
        if (content := frozenset(each.pairs)) not in known or not content:
            known.add(content)
            yield each, left_out


def _handed_on(sets: list[NamedSet], own: list[NamedSet]) -> Iterator[NamedSet]:
    """Choose the earlier sets that a later model is tested on too, if this one is its baseline.

    A set that is mostly within the others is left out, or each growth of a corpus would add one.
    """
    covered = {source for each in own for source, _ in each.pairs}
    for each in sets:
        sources = {source for source, _ in each.pairs}
        if len(sources - covered) > len(sources) / 2:
            covered |= sources
            yield replace(each, is_inherited=True)
