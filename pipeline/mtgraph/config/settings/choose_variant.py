import statistics
from typing import Any

from mtgraph.config.settings.base import LanguagePair, Record

RANKING = "sweep.json"
FORMAT = 1


class Settings(LanguagePair, frozen=True):
    variants: list[dict[str, Any]]  # the swept keys with their values
    metric: str  # by which they are ranked
    test_sets: list[str]


class Scores(Record, frozen=True):
    """A variant's scores on the sentences of a test set that every variant has."""

    dataset: str
    sentences: int
    scores: dict[str, float]


class Ranked(Record, frozen=True):
    number: int  # in the order of the combinations, from 0
    variant: dict[str, Any]
    model: str  # the name of the variant's best
    validation: float
    interval: list[float]
    tests: list[Scores]


class Ranking(Record, frozen=True):
    """The content of `sweep.json`."""

    format: int
    metric: str
    sentences: int  # of the validation set
    variants: list[Ranked]  # the best comes first

    def over_seeds(
        self, ranked: Ranked, test: int | None = None, metric: str = ""
    ) -> tuple[float, float] | None:
        """Return the mean and the standard deviation of a score, if the seed is swept.

        The score is the one on validation, unless a test set and a metric are given.
        """
        unseeded = {"experiment.seed": None}
        scores = [
            other.validation if test is None else other.tests[test].scores[metric]
            for other in self.variants
            if other.variant | unseeded == ranked.variant | unseeded
        ]
        return (statistics.fmean(scores), statistics.stdev(scores)) if scores[1:] else None
