"""Which of two validation scores is the better."""

from mtgraph.config.settings.train import Criterion


def signed_score(criterion: Criterion, score: float) -> float:
    """Higher is better."""
    return -score if criterion == "cross-entropy" else score
