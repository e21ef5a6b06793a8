"""What every reward offers. Each is a module with a function `create`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from mtgraph.config.settings.base import LanguagePair


@dataclass(frozen=True)
class Attempt:
    source: str
    reference: str
    translation: str


Reward = Callable[[Sequence[Attempt]], list[float]]  # from 0 to 1, for each attempt


class RewardModule(Protocol):
    def create(self, languages: LanguagePair) -> Reward: ...


def mixture(weighted: Sequence[tuple[Reward, float]]) -> Reward:
    total = sum(weight for _, weight in weighted)

    def mixed(attempts: Sequence[Attempt]) -> list[float]:
        parts = [[weight * value for value in reward(attempts)] for reward, weight in weighted]
        return [sum(values) / total for values in zip(*parts, strict=True)]

    return mixed
