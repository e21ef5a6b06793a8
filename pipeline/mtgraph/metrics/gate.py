"""Decides whether a system is good enough: by fixed limits, and against a baseline."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from mtgraph.config.measures import MEASURES
from mtgraph.config.settings.base import Record
from mtgraph.errors import DataError
from mtgraph.metrics import significance
from mtgraph.metrics.measured import Measured


@dataclass(frozen=True)
class Trial:
    """The candidate's and the baseline's results on one test set, with that set's limits."""

    dataset: str
    candidate: Measured
    baseline: Measured | None
    floors: Mapping[str, float] = field(default_factory=dict)
    ceilings: Mapping[str, float] = field(default_factory=dict)


class Check(Record, frozen=True):
    dataset: str
    measure: str
    rule: Literal["floor", "ceiling", "drop"]
    score: float
    limit: float  # for a drop, its tolerance
    passed: bool
    baseline: float | None = None
    p: float | None = None  # of a drop, corrected for the number of drops that are tested

    @property
    def finding(self) -> str:
        """A sentence about the check. It leaves out the test set's name, which is a user's text."""
        measure = MEASURES[self.measure]
        score = measure._replace(digits=measure.digits + 1).shown
        if self.baseline is None:
            side = {"floor": "is under", "ceiling": "is over"}[self.rule]
            side = "keeps to" if self.passed else side
            return f"{measure.title} {score(self.score)} {side} its {self.rule} of {self.limit:g}"
        change = f"{measure.title} went from {score(self.baseline)} to {score(self.score)}"
        drop = measure.merit(self.baseline) - measure.merit(self.score)
        if drop <= self.limit:
            return f"{change}, within its tolerance of {self.limit:g}" if drop > 0 else change
        chance = "but that may be chance" if self.passed else "and that is significant"
        return f"{change}, beyond its tolerance of {self.limit:g}, {chance} (p = {self.p:.3f})"


class Verdict(Record, frozen=True):
    passed: bool
    model: str
    has_baseline: bool
    level: float
    checks: list[Check]

    @property
    def failures(self) -> list[Check]:
        return [check for check in self.checks if not check.passed]


def decide(
    model: str, trials: Sequence[Trial], tolerances: Mapping[str, float], level: float
) -> Verdict:
    checks = [*(c for trial in trials for c in _limits(trial)), *_drops(trials, tolerances, level)]
    has_baseline = any(trial.baseline for trial in trials)
    return Verdict(all(check.passed for check in checks), model, has_baseline, level, checks)


def _limits(trial: Trial) -> Iterator[Check]:
    for name, least in trial.floors.items():
        score = trial.candidate.score(name)
        yield Check(trial.dataset, name, "floor", score, least, score >= least)
    for name, most in trial.ceilings.items():
        score = trial.candidate.score(name)
        yield Check(trial.dataset, name, "ceiling", score, most, score <= most)


def _drops(
    trials: Sequence[Trial], tolerances: Mapping[str, float], level: float
) -> Iterator[Check]:
    tests = [(t, t.baseline, name) for t in trials if t.baseline for name in tolerances]
    rounds = max(significance.TRIALS, math.ceil(4 * len(tests) / level))  # so that p can get there
    p_values = []
    for trial, baseline, name in tests:
        if baseline.references != trial.candidate.references:
            raise DataError(f"{trial.dataset}: the two systems were scored on different references")
        _refuse_other_signature(trial.dataset, name, baseline, trial.candidate)
        both = baseline.statistics[name], trial.candidate.statistics[name]
        p_values.append(significance.p_values(name, *both, rounds)[0])

    for (trial, baseline, name), p in zip(tests, significance.corrected(p_values), strict=True):
        before, after = baseline.score(name), trial.candidate.score(name)
        merit, tolerance = MEASURES[name].merit, tolerances[name]
        is_worse = merit(before) - merit(after) > tolerance and p <= level
        yield Check(trial.dataset, name, "drop", after, tolerance, not is_worse, before, p)


def _refuse_other_signature(dataset: str, name: str, before: Measured, after: Measured) -> None:
    """Scores are comparable only if they were measured alike, in any version of sacreBLEU."""
    old, new = (re.sub(r"\|version:[^|]*", "", side.signatures[name]) for side in (before, after))
    if old != new:
        raise DataError(
            f"{dataset}: {name} cannot be compared, because it was measured as {old} for the "
            f"baseline and as {new} for the candidate; leave it out of the tolerances, or score "
            "both anew by running the candidate's config with --set gate.baseline=run:NAME"
        )
