"""Whether a comparison has enough sentences to rule out a large drop.

A test of significance can only find a drop. Where it finds none, that may be for lack of
sentences. So the gate also asks for the opposite proof, as in a trial of non-inferiority.
"""

import math
from dataclasses import dataclass
from statistics import NormalDist

from mtgraph.config import measures
from mtgraph.metrics import significance
from mtgraph.metrics.measures.base import Statistics

_CONFIDENCE = 0.95
_POWER = 0.9  # with which an equally good model passes, given the sentences that are asked for
# A few sentences can agree by chance, which says nothing about the others. So their differences
# count as varying by at least this many margins: 12 chrF, as between two trainings of one recipe.
_LEAST_DEVIATION = 4.8


@dataclass(frozen=True)
class Evidence:
    drop: float
    large_drop: float
    sentences: int
    deviation: float  # the standard error of the drop, scaled to a single sentence

    @classmethod
    def of(
        cls, name: str, before: Statistics, after: Statistics, drop: float, large_drop: float
    ) -> "Evidence":
        deviation = significance.standard_error(name, before, after) * math.sqrt(len(before))
        least = _LEAST_DEVIATION * measures.MARGINS[name]
        return cls(drop, large_drop, len(before), max(deviation, least))

    @property
    def standard_error(self) -> float:
        return self.deviation / math.sqrt(self.sentences)

    @property
    def largest_drop(self) -> float:
        """The upper end of the drop's one-sided confidence interval."""
        from scipy.special import stdtrit  # slow to import, and not needed to read a verdict

        quantile = float(stdtrit(max(1, self.sentences - 1), _CONFIDENCE))
        return self.drop + quantile * self.standard_error

    @property
    def is_conclusive(self) -> bool:
        return self.largest_drop < self.large_drop

    @property
    def is_suspicious(self) -> bool:
        """Whether the sentences, however few, point to a large drop."""
        return self.drop >= max(self.large_drop, self.standard_error)

    @property
    def sentences_needed(self) -> int:
        """Enough to clear an equally good model, or else to tell which side this drop lies on."""
        needed = sentences_for(self.deviation, self.large_drop)
        if needed <= self.sentences:
            needed = sentences_for(self.deviation, max(self.drop, self.large_drop - self.drop) / 2)
        return max(needed, 2 * self.sentences if needed <= self.sentences else 0)


def sentences_for(deviation: float, difference: float) -> int:
    """Return the size of a test set, in tens, that can tell scores this far apart."""
    quantiles = NormalDist().inv_cdf(_CONFIDENCE) + NormalDist().inv_cdf(_POWER)
    return 10 * math.ceil((quantiles * deviation / difference) ** 2 / 10)


def sentences_needed_at_least(name: str, large_drop: float) -> int:
    return sentences_for(_LEAST_DEVIATION * measures.MARGINS[name], large_drop)
