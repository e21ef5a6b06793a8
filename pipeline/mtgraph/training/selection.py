"""Which of a run's models is its result."""

from collections.abc import Mapping
from typing import Any

from mtgraph.config import roles
from mtgraph.training.criterion import signed_score


def best_on_validation(stats: Mapping[str, Mapping[str, Any]]) -> str:
    """Choose by each candidate's `stats.json`. Choosing by test scores would spend the test set.

    A student is what ships, however good its teacher is, and so is a model with a memory. Of
    teachers, a tuned model that beat its start wins, and else the best that was trained. Where
    nothing was trained, the model that was fetched remains.
    """
    if roles.WITH_MEMORY.kind in stats:
        return roles.WITH_MEMORY.kind
    if students := [
        kind for kind in roles.STUDENT_KINDS if kind in stats.keys() - rejected_tunings(stats)
    ]:
        return students[-1]
    if tuned := [name for name, own in stats.items() if own.get("chosen-step")]:
        return tuned[-1]
    scores = {
        name: signed_score(criterion, own[f"validation-{criterion}"])
        for name, own in stats.items()
        if (criterion := own.get("best-model"))
    }
    fetched = next((name for name, own in stats.items() if "chosen-step" not in own), "")
    return max(scores, key=scores.__getitem__, default=fetched)


def why_chosen(name: str) -> str:
    """Describe the model that `best_on_validation` has returned."""
    if name == roles.WITH_MEMORY.kind:
        return "the model with its memory"
    return "the student" if name in roles.STUDENT_KINDS else "the best model on validation"


def rejected_tunings(stats: Mapping[str, Mapping[str, Any]]) -> dict[str, str]:
    """Return why each tuning was rejected whose guards accepted no step.

    Such a task leaves the model that it began with, so its scores are not those of a tuned model.
    """
    return {name: own["verdict"] for name, own in stats.items() if own.get("chosen-step") == 0}
