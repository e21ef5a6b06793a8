from mtgraph.config.settings.train import Criterion


def signed_score(criterion: Criterion, score: float) -> float:
    """Return the validation score with the sign that makes higher better."""
    return -score if criterion == "cross-entropy" else score
