"""The rewards of a config, added up by their weights."""

import contextlib
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mtgraph.errors import MtgraphError
from mtgraph.training.rl.rewards.base import Attempt, Reward, RewardModule, Supplies


class Mixed(NamedTuple):
    total: list[float]
    parts: dict[str, list[float]]


@dataclass(frozen=True)
class Mixture:
    rewards: Mapping[str, Reward]
    weights: Mapping[str, float]

    def __call__(self, attempts: Sequence[Attempt]) -> Mixed:
        """An empty translation gets less than any other, whatever the rewards make of it."""
        distinct = list(dict.fromkeys(attempts))  # a prompt's samples are often alike
        parts = {}
        for name, reward in self.rewards.items():
            values = reward(distinct) if distinct else []
            if len(values) != len(distinct) or not all(map(math.isfinite, values)):
                raise MtgraphError(
                    f"the {name} reward must give one finite number for each of "
                    f"{len(distinct)} translations, but gave {len(values)}: {values[:5]}"
                )
            found = dict(zip(distinct, values, strict=True))
            parts[name] = [found[attempt] for attempt in attempts]
        totals = [
            sum(self.weights[name] * parts[name][index] for name in parts)
            for index in range(len(attempts))
        ]
        lowest = min([0.0, *totals]) - 1
        pairs = zip(attempts, totals, strict=True)
        return Mixed([total if a.translation.strip() else lowest for a, total in pairs], parts)


@contextlib.contextmanager
def mixing(modules: Mapping[str, RewardModule], supplies: Supplies) -> Iterator[Mixture]:
    with supplies.lifetime:
        rewards = {name: modules[name].create(supplies) for name in sorted(modules)}
        yield Mixture(rewards, supplies.settings.tuning.reward)
