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


def standard_error(name: str, first: Statistics, second: Statistics) -> float:
    """Returns that of the difference between two systems, by the paired bootstrap."""
    generator, size = np.random.default_rng(_SEED), len(first)
    score, merit = metric(name).score, MEASURES[name].merit
    resamples = (generator.integers(size, size=size) for _ in range(TRIALS))
    differences = [
        merit(score(np.einsum("i,ij", times, first)))
        - merit(score(np.einsum("i,ij", times, second)))
        for times in (np.bincount(rows, minlength=size) for rows in resamples)
    ]
    return float(np.std(differences))


def p_values(
    name: str, first: Statistics, second: Statistics, trials: int = TRIALS, seed_spread: float = 0
) -> tuple[float, float]:
    """Returns the one-sided p-values of the second system being worse, and of it being better.

    The test is paired approximate randomisation (Riezler and Maxwell, 2005), which swaps each
    sentence's translations at random. Unlike the bootstrap, it keeps its level for rare faults.

    Two trainings of one recipe also differ by their seeds, however many sentences they are tested
    on. So each trial adds the difference of two draws with the standard deviation `seed_spread`,
    scaled by the share of the sentences that changed: a seed cannot explain a fault in a few.
    """
    generator, score, merit = np.random.default_rng(_SEED), metric(name).score, MEASURES[name].merit
    changes = (second - first)[(second != first).any(axis=1)]
    before, after = first.sum(axis=0), second.sum(axis=0)

    def gain(moved: Statistics) -> float:
        return merit(score(after - moved)) - merit(score(before + moved))

    observed = gain(np.zeros_like(before))
    swaps = (generator.random(len(changes)) < 0.5 for _ in range(trials))
    gains = np.array([observed, *(gain(changes[swapped].sum(axis=0)) for swapped in swaps)])
    luck = np.sqrt(2) * seed_spread * len(changes) / max(1, len(first))
    gains[1:] += generator.normal(0, luck, trials)
    return float(np.mean(gains <= observed + 1e-12)), float(np.mean(gains >= observed - 1e-12))


def corrected(uncorrected: Sequence[float]) -> list[float]:
    """Corrects p-values by Holm's method, so that a level holds for all the tests together."""
    order = np.argsort(uncorrected, kind="stable")
    stepped = np.array(uncorrected)[order] * np.arange(len(order), 0, -1)
    return np.maximum.accumulate(stepped).clip(max=1)[np.argsort(order)].tolist()  # type: ignore[no-any-return]
