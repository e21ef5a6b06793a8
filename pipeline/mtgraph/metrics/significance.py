"""How much of a score, or of a difference, is down to the choice of test sentences."""

from collections.abc import Sequence

import numpy as np

from mtgraph.config.measures import MEASURES
from mtgraph.metrics.measured import metric
from mtgraph.metrics.measures.base import Statistics

TRIALS = 1000
_SEED = 12345


def interval(name: str, statistics: Statistics) -> list[float]:
    """Returns the middle 95% of the scores of bootstrap resamples (Koehn, 2004)."""
    generator, size, score = np.random.default_rng(_SEED), len(statistics), metric(name).score
    resamples = (generator.integers(size, size=size) for _ in range(TRIALS))
    counts = (np.bincount(rows, minlength=size) for rows in resamples)
    scores = [score(np.einsum("i,ij", times, statistics)) for times in counts]
    return [round(float(bound), 4) for bound in np.percentile(scores, [2.5, 97.5])]


def p_values(
    name: str, first: Statistics, second: Statistics, trials: int = TRIALS
) -> tuple[float, float]:
    """Returns the one-sided p-values of the second system being worse, and of it being better.

    The test is paired approximate randomisation (Riezler and Maxwell, 2005), which swaps each
    sentence's translations at random. Unlike the bootstrap, it keeps its level for rare faults.
    """
    generator, score, merit = np.random.default_rng(_SEED), metric(name).score, MEASURES[name].merit
    changes = (second - first)[(second != first).any(axis=1)]
    before, after = first.sum(axis=0), second.sum(axis=0)

    def gain(moved: Statistics) -> float:
        return merit(score(after - moved)) - merit(score(before + moved))

    observed = gain(np.zeros_like(before))
    swaps = (generator.random(len(changes)) < 0.5 for _ in range(trials))
    gains = np.array([observed, *(gain(changes[swapped].sum(axis=0)) for swapped in swaps)])
    return float(np.mean(gains <= observed + 1e-12)), float(np.mean(gains >= observed - 1e-12))


def corrected(uncorrected: Sequence[float]) -> list[float]:
    """Corrects p-values by Holm's method, so that a level holds for all the tests together."""
    order = np.argsort(uncorrected, kind="stable")
    stepped = np.array(uncorrected)[order] * np.arange(len(order), 0, -1)
    return np.maximum.accumulate(stepped).clip(max=1)[np.argsort(order)].tolist()  # type: ignore[no-any-return]
