"""Rewards the COMET score, computed by one subprocess that lasts for the whole tuning."""

from collections.abc import Sequence

from mtgraph.errors import DataError
from mtgraph.metrics.comet import Comet
from mtgraph.training.rl.rewards.base import Hypothesis, Reward, RewardContext


def create(context: RewardContext) -> Reward:
    call = context.lifetime.enter_context(context.tool.session())
    model = Comet(call, context.inputs / "comet", context.device)
    if model.needs_references and not context.has_references:
        raise DataError(
            "this COMET model needs references, and the prompts or the monolingual text have none; "
            "choose a quality estimator as rl.comet-model or distillation.comet-model"
        )

    def comet(hypotheses: Sequence[Hypothesis]) -> list[float]:
        return model.score([(h.source, h.translation, h.reference) for h in hypotheses])

    return comet
