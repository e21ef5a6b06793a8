from mtgraph.config.settings.base import LanguagePair


class RewardSettings(LanguagePair, frozen=True):
    """What the rewards read, whether they tune a model or choose among its translations."""

    weights: dict[str, float]
    function: str | None  # `FILE:NAME`, of a file in the input folder
    chrf_beta: float = 2.0
