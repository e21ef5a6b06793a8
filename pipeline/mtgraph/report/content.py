"""What a report tells, as the tasks and the runner have recorded it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from mtgraph.config.measures import METRICS
from mtgraph.config.settings.gate import BASELINE
from mtgraph.config.settings.report import Reused
from mtgraph.corpus.segments import Pair
from mtgraph.metrics import significance
from mtgraph.metrics.gate import Verdict
from mtgraph.metrics.measured import Measured
from mtgraph.training.selection import best_on_validation

Json = dict[str, Any]

_TITLES = {BASELINE: "baseline", "copy": "copying the source", "nearest": "nearest training pair"}


@dataclass(frozen=True)
class TrainingSet:
    name: str
    dataset: Json
    clean: Json
    bicleaner: Json

    @property
    def dropped(self) -> dict[str, int]:
        both = self.clean["dropped"] | self.bicleaner["dropped"]
        return {reason: pairs for reason, pairs in both.items() if pairs}


@dataclass(frozen=True)
class System:
    name: str
    translations: list[str]
    measured: Measured
    scores: Json

    @property
    def title(self) -> str:
        return _TITLES.get(self.name, self.name)


@dataclass(frozen=True)
class TestSet:
    name: str
    pairs: list[Pair]
    models: list[System]
    naive: list[System]
    closeness: list[float]  # of each source to its nearest training pair

    @property
    def systems(self) -> list[System]:
        return self.models + self.naive

    def __getitem__(self, name: str) -> System:
        return {system.name: system for system in self.systems}[name]

    def chance(self, first: str, second: str, metric: str = "chrf") -> float:
        """The two-sided p-value of their difference."""
        ours, theirs = (self[name].measured.statistics[metric] for name in (first, second))
        return min(1.0, 2 * min(significance.chances(metric, ours, theirs)))


@dataclass(frozen=True)
class Content:
    record: Json
    src: str
    trg: str
    training_sets: list[TrainingSet]
    merge: Json
    models: dict[str, Json]
    reward_model: Json | None
    test_sets: list[TestSet]
    gate: Verdict | None
    reused: list[Reused]

    @property
    def name(self) -> str:
        return str(self.record["experiment"])

    @property
    def metrics(self) -> list[str]:
        return [name for name in METRICS if name in self.test_sets[0].models[0].scores]

    @cached_property
    def best(self) -> str:
        return best_on_validation(self.models)

    @cached_property
    def rival(self) -> str:
        """What the best model is best compared with: the baseline, or else what it came from."""
        if BASELINE in self.models:
            return BASELINE
        if self.best == "rl-finetune":
            return best_on_validation({k: v for k, v in self.models.items() if k != self.best})
        if self.best != "pretrained" and "pretrained" in self.models:
            return "pretrained"
        return self.test_sets[0].naive[0].name

    @property
    def tasks(self) -> list[Json]:
        """Those that had ended when the report was begun."""
        return [task for task in self.record["tasks"] if task["state"] in ("cached", "done")]
