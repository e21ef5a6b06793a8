"""Finds the worst of a teacher's translations, from their rewards and their lengths."""

import math
from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from mtgraph.corpus.segments import Pair

REASONS = ("odd-length", "low-reward")
_ODD_FACTOR = 2.0  # between a pair's ratio of lengths and the median
_PADDING = 10  # characters on both sides, since short pairs vary more


@dataclass(frozen=True)
class Limits:
    """Rewards depend on length, so a pair is ranked only among those of about its length."""

    usual_ratio: float
    least_rewards: dict[int, float]  # by the band of the source's length

    @classmethod
    def of(cls, rewarded: Iterable[tuple[Pair, float]], worst_share: float) -> Self:
        """Measure all pairs, in about 30 bytes of memory for each."""
        bands, ratios, rewards = array("B"), array("f"), array("d")
        for pair, reward in rewarded:
            bands.append(_band(pair))
            ratios.append(_log_ratio(pair))
            rewards.append(reward)
        if not bands:
            return cls(0.0, {})
        band_of, reward_of = np.asarray(bands), np.asarray(rewards)
        least = {
            int(band): float(np.quantile(reward_of[band_of == band], worst_share, method="lower"))
            for band in np.unique(band_of)
        }
        return cls(float(np.median(ratios)), least)

    def objection(self, pair: Pair, reward: float) -> str | None:
        if abs(_log_ratio(pair) - self.usual_ratio) > math.log(_ODD_FACTOR):
            return "odd-length"
        return "low-reward" if reward < self.least_rewards[_band(pair)] else None


def _band(pair: Pair) -> int:
    return int(2 * math.log2(len(pair[0]) + 1))


def _log_ratio(pair: Pair) -> float:
    return math.log((len(pair[1]) + _PADDING) / (len(pair[0]) + _PADDING))
