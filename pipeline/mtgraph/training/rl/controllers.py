import math
from collections.abc import Sequence

import msgspec

_LARGEST_ERROR = 0.2


def adapted_kl_coefficient(
    coefficient: float, kl: float, target: float, rollouts: int, horizon: int
) -> float:
    """Apply the proportional KL controller of Ziegler et al. (2019)."""
    error = max(-_LARGEST_ERROR, min(_LARGEST_ERROR, kl / target - 1))
    return coefficient * (1 + error * min(1.0, rollouts / horizon))


class RunningMoments(msgspec.Struct):
    count: int = 0
    mean: float = 0.0
    squares: float = 0.0  # of the distances from the mean

    def add(self, values: Sequence[float]) -> None:
        for value in values:  # Welford's method
            self.count += 1
            distance = value - self.mean
            self.mean += distance / self.count
            self.squares += distance * (value - self.mean)

    @property
    def spread(self) -> float:
        return math.sqrt(self.squares / self.count) or 1.0
