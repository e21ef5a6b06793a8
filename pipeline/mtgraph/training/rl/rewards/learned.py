"""The chance that people would prefer the translation to an average one, by the reward model."""

from collections.abc import Sequence

from mtgraph.training.rl.ranker import Ranker
from mtgraph.training.rl.rewards.base import Attempt, Reward, Supplies


def create(supplies: Supplies) -> Reward:
    ranker = Ranker.load(supplies.inputs / "learned", supplies.device)

    def preference(attempts: Sequence[Attempt]) -> list[float]:
        return ranker.score([(a.source, a.translation) for a in attempts]).sigmoid().tolist()

    return preference
