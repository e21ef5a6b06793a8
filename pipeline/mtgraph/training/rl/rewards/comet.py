"""COMET, with references or without as its model asks, in one process for the whole tuning."""

from collections.abc import Sequence

from mtgraph.errors import DataError
from mtgraph.metrics.comet import Comet
from mtgraph.training.rl.rewards.base import Attempt, Reward, Supplies


def create(supplies: Supplies) -> Reward:
    call = supplies.lifetime.enter_context(supplies.tool.session())
    model = Comet(call, supplies.inputs / "comet", supplies.device)
    if model.needs_references and not supplies.has_references:
        raise DataError(
            "this COMET model needs references, and the prompts have none; "
            "choose a quality estimator as rl.comet-model"
        )

    def comet(attempts: Sequence[Attempt]) -> list[float]:
        return model.score([(a.source, a.translation, a.reference) for a in attempts])

    return comet
