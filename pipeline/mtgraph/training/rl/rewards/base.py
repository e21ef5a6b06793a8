"""A reward is a module whose function `create` returns a function that scores hypotheses."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from mtgraph.config.settings.rewards import RewardSettings
from mtgraph.tools.tool import Tool


@dataclass(frozen=True)
class Hypothesis:
    source: str
    reference: str | None
    translation: str


Reward = Callable[[Sequence[Hypothesis]], list[float]]  # for each attempt; a penalty's is 0 at best


@dataclass(frozen=True)
class RewardContext:
    settings: RewardSettings
    inputs: Path  # holds a reward's model or code, in the folder of the reward's name
    tool: Tool
    device: str
    has_references: bool
    lifetime: ExitStack = field(default_factory=ExitStack)  # closed when no more is scored


class RewardModule(Protocol):
    def create(self, context: RewardContext) -> Reward: ...
