import contextlib
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mtgraph.errors import MtgraphError
from mtgraph.training.rl.rewards.base import Hypothesis, Reward, RewardContext, RewardModule


class RewardScores(NamedTuple):
    total: list[float]
    parts: dict[str, list[float]]


@dataclass(frozen=True)
class RewardMixture:
    rewards: Mapping[str, Reward]
    weights: Mapping[str, float]

    def __call__(self, hypotheses: Sequence[Hypothesis]) -> RewardScores:
        """Sum the rewards by their weights. An empty translation always gets the lowest total."""
        distinct = list(dict.fromkeys(hypotheses))  # a prompt's samples are often alike
        parts = {}
        for name, reward in self.rewards.items():
            values = reward(distinct) if distinct else []
            if len(values) != len(distinct) or not all(map(math.isfinite, values)):
                raise MtgraphError(
                    f"the {name} reward must give one finite number for each of "
                    f"{len(distinct)} translations, but gave {len(values)}: {values[:5]}"
                )
            found = dict(zip(distinct, values, strict=True))
            parts[name] = [found[hypothesis] for hypothesis in hypotheses]
        totals = [
            sum(self.weights[name] * parts[name][index] for name in parts)
            for index in range(len(hypotheses))
        ]
        lowest = min([0.0, *totals]) - 1
        pairs = zip(hypotheses, totals, strict=True)
        return RewardScores(
            [total if h.translation.strip() else lowest for h, total in pairs], parts
        )


@contextlib.contextmanager
def open_rewards(
    modules: Mapping[str, RewardModule], context: RewardContext
) -> Iterator[RewardMixture]:
    with context.lifetime:
        rewards = {name: modules[name].create(context) for name in sorted(modules)}
        yield RewardMixture(rewards, context.settings.weights)
