"""What a report tells, as the tasks' own `stats.json` and `metrics.json`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from mtgraph.training.criterion import merit

Json = dict[str, Any]


@dataclass(frozen=True)
class TrainingSet:
    name: str
    clean: Json
    bicleaner: Json


@dataclass(frozen=True)
class Content:
    name: str
    src: str
    trg: str
    training_sets: list[TrainingSet]
    merge: Json
    models: dict[str, Json]
    scores: list[Json]

    @property
    def best_model(self) -> str:
        return best_on_validation(self.models)


def best_on_validation(stats: Mapping[str, Json]) -> str:
    """Of models by name. Test scores play no part: choosing by them would spend the test set."""
    if stats.get("rl-finetune", {}).get("chosen-step"):
        return "rl-finetune"
    merits = {
        name: merit(criterion, own[f"validation-{criterion}"])
        for name, own in stats.items()
        if (criterion := own.get("best-model"))
    }
    return max(merits, key=merits.__getitem__, default="pretrained")
