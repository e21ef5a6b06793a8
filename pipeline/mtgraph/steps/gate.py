"""Judges the run's best model. A model that fails is a result too, and is cached as one."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import msgspec

from mtgraph import digest
from mtgraph.config.settings.gate import VERDICT, Settings
from mtgraph.config.settings.lineage import COMPARISON, Comparison
from mtgraph.metrics import gate
from mtgraph.metrics.measured import Measured
from mtgraph.models.formats import memory_file
from mtgraph.steps.job import STATS, Job
from mtgraph.training.selection import best_on_validation, rejected_tunings


def run(settings: Settings, job: Job) -> None:
    stats = {name: job.read_json(f"{name}/{STATS}") for name in settings.candidates}
    best, baseline, comparison = best_on_validation(stats), settings.baseline, None
    if (job.inputs / COMPARISON).exists():
        comparison = msgspec.convert(job.read_json(COMPARISON), Comparison)

    def trial(folder: str) -> gate.Trial:
        scores = job.read_json(f"{best}/{folder}/metrics.json")
        return gate.Trial(
            scores["dataset"],
            candidate=Measured.load(job.inputs / best / folder),
            baseline=Measured.load(job.inputs / baseline / folder) if baseline else None,
            dataset_id=scores.get("dataset-id"),
        )

    trials = []
    for index, test in enumerate(settings.sets):
        own = replace(trial(str(index)), dataset=test.name)
        if comparison:
            overlap = comparison.overlaps[index]
            own = replace(own, unfair_rows={*overlap.with_baseline, *overlap.with_candidate})
        trials.append(replace(own, floors=test.floors, ceilings=test.ceilings))
    earlier = [each for each in comparison.earlier_sets if each.pairs] if comparison else []
    for index, each in enumerate(earlier):
        trials.append(replace(trial(f"sets/{index}"), already_left_out=each.trained_on))

    verdict = gate.decide(
        best,
        trials,
        settings.tolerances,
        settings.level,
        seed_spread=settings.seed_spread,
        large_drops=settings.large_drops,
        has_other_weights=bool(baseline)
        and _weights(job.inputs / best) != _weights(job.inputs / str(baseline)),
    )
    verdict = msgspec.structs.replace(
        verdict,
        cautions=[*_cautions(comparison), *_weak_baseline(trials)] if baseline else [],
        rejected=rejected_tunings(stats),
    )
    job.write_json(VERDICT, msgspec.to_builtins(verdict))


def _weights(model: Path) -> list[str]:
    files = [*model.glob("model/*.safetensors"), *model.glob(f"model/{memory_file.FILE_NAME}")]
    return sorted(map(digest.of_file, files))


def _weak_baseline(trials: list[gate.Trial]) -> Iterator[str]:
    percents = [
        trial.baseline.score("empty")
        for trial in trials
        if trial.baseline and "empty" in trial.baseline.statistics
    ]
    if (most := max(percents, default=0)) > 1:
        yield (
            f"The baseline has no translation for {most:.0f}% of a test set, as when an endpoint's "
            "replies are dropped. That lowers its scores, so passing against it says little."
        )


def _cautions(comparison: Comparison | None) -> Iterator[str]:
    if not (comparison and comparison.knows_baseline):
        yield (
            "The baseline's data cannot be had, so it was not compared on its own test sets, and "
            "it may have trained on these. That data comes with a run whose results are still "
            "kept, and with a model that was published with its test sets or corpora."
        )
        return
    for each in comparison.earlier_sets:
        if not each.pairs:
            yield (
                "One of the baseline's test sets could not be used: a model has trained on all "
                f"of its {each.trained_on:,} sentences."
            )
    if not comparison.knows_start:
        yield "What teacher.model has trained on is unknown, and may include these test sentences."
