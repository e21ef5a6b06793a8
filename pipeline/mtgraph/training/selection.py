"""Which of a run's models is its result."""

from collections.abc import Mapping
from typing import Any

from mtgraph.training.criterion import signed_score


def best_on_validation(stats: Mapping[str, Mapping[str, Any]]) -> str:
    """From each one's `stats.json`. Choosing by test scores would spend the test set."""
    if stats.get("rl-finetune", {}).get("chosen-step"):
        return "rl-finetune"
    merits = {
        name: signed_score(criterion, own[f"validation-{criterion}"])
        for name, own in stats.items()
        if (criterion := own.get("best-model"))
    }
    return max(merits, key=merits.__getitem__, default="pretrained")
