"""The facts that a report shows, as the tasks and the run's record give them."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from mtgraph.config import roles
from mtgraph.config.measures import METRICS
from mtgraph.config.settings.check_corrections import Reproduction
from mtgraph.config.settings.choose_variant import Ranking
from mtgraph.config.settings.report import Reused, reported_config
from mtgraph.corpus.segments import Pair
from mtgraph.filters.counts import FilterCounts
from mtgraph.metrics import significance
from mtgraph.metrics.gate import Verdict
from mtgraph.metrics.measured import Measured
from mtgraph.text.wording import set_name
from mtgraph.training.selection import best_on_validation, why_chosen

Json = dict[str, Any]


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
class MonolingualSet:
    name: str
    dataset: Json
    clean: Json


@dataclass(frozen=True)
class MonolingualText:
    language: str
    sets: list[MonolingualSet]
    merge: Json


@dataclass(frozen=True)
class SyntheticPairs:
    model: str
    pair: str
    stats: Json

    @property
    def is_heavy_loss(self) -> bool:
        return FilterCounts(self.stats["kept"], self.stats["dropped"]).is_heavy_loss


@dataclass(frozen=True)
class Distilled:
    """What a student has learned from: the `stats.json` of the tasks that prepared it."""

    has_teacher: bool
    given_sets: list[str]
    pairs: Json
    alignments: Json
    shortlist: Json

    @property
    def learned_pairs(self) -> int:
        return int(self.pairs["kept"] - self.pairs["held-out"])


@dataclass(frozen=True)
class Model:
    name: str
    title: str
    role: str
    is_reversed: bool
    stats: Json


@dataclass(frozen=True)
class System:
    """The translations of one test set by a model or by a naive method, with their scores."""

    name: str
    title: str
    translations: list[str]
    measured: Measured
    scores: Json
    speed: Json | None = None  # a model's `speed.json`
    dropped_replies: dict[str, int] = field(default_factory=dict)  # of an endpoint

    @property
    def words_per_second(self) -> float | None:
        """The source words for each CPU-second, unless another device or machine translated."""
        if not (self.speed and self.speed["cpu-seconds"]):
            return None
        return float(self.speed["words"] / self.speed["cpu-seconds"]) or None

    @property
    def megabytes(self) -> float | None:
        size = self.speed and self.speed["model-bytes"]
        return size / 1e6 if size else None


@dataclass(frozen=True)
class TestSet:
    name: str
    pairs: list[Pair]
    models: list[System]
    naive: list[System]
    reversed_models: list[System]  # their references are the sources, so they compare with nothing
    closeness: list[float]  # of each source to its nearest training pair
    trained_on: int  # the number of its sentences that the best model or its start has learned

    @property
    def title(self) -> str:
        return set_name(self.name, self.models[0].scores.get("dataset-id"))

    @property
    def systems(self) -> list[System]:
        return self.models + self.naive

    def __getitem__(self, name: str) -> System:
        return {system.name: system for system in self.systems}[name]

    def p_value(self, first: str, second: str, metric: str = "chrf") -> float:
        """Returns the two-sided p-value of the difference between two systems."""
        ours, theirs = (self[name].measured.statistics[metric] for name in (first, second))
        return min(1.0, 2 * min(significance.p_values(metric, ours, theirs)))


@dataclass(frozen=True)
class EarlierSet:
    """One of the baseline's own test sets, without the sentences that a model has trained on."""

    systems: list[System]

    @property
    def title(self) -> str:
        return set_name(self.systems[0].scores["dataset"], self.systems[0].scores["dataset-id"])


@dataclass(frozen=True)
class Content:
    record: Json
    src: str
    trg: str
    training_sets: list[TrainingSet]
    searched: Json | None  # how many pairs there are, and among how many the nearest were sought
    merge: Json
    monolingual: list[MonolingualText]
    synthetic: list[SyntheticPairs]
    models: list[Model]
    candidates: list[str]
    reward_model: Json | None
    test_sets: list[TestSet]
    earlier_sets: list[EarlierSet]
    rejected: dict[str, str]  # the tuned models that their guards rejected, and why
    gate: Verdict | None
    reused: list[Reused]
    sweep: Ranking | None = None
    reproductions: dict[str, Reproduction] = field(default_factory=dict)  # of the corrections
    distilled: Distilled | None = None

    @property
    def config(self) -> Json:
        return reported_config(self.record["config"])

    @property
    def name(self) -> str:
        return str(self.record["experiment"])

    @property
    def metrics(self) -> list[str]:
        return [name for name in METRICS if name in self.test_sets[0].models[0].scores]

    def with_role(self, role: str) -> Model | None:
        """Returns the first model that has this role and translates from src to trg."""
        return next((m for m in self.models if m.role == role and not m.is_reversed), None)

    @cached_property
    def teacher(self) -> Model | None:
        """The model that translated the student's text: an ensemble, or else the best teacher."""
        if not (self.distilled and self.distilled.has_teacher):
            return None
        teachers = {n: s for n, s in self._candidate_stats.items() if n not in roles.STUDENT_KINDS}
        best = best_on_validation(teachers)
        return self.with_role("ensemble") or next(m for m in self.models if m.name == best)

    @property
    def chosen_as(self) -> str:
        return why_chosen(self.best)

    @cached_property
    def best(self) -> str:
        return best_on_validation(self._candidate_stats)

    @cached_property
    def rival(self) -> str:
        """What the best model is compared with: the baseline, its teacher, or its start."""
        if baseline := self.with_role("baseline"):
            return baseline.name
        if self.teacher:
            return self.teacher.name
        tuned, pretrained = self.with_role("tuned"), self.with_role("pretrained")
        others = {name: own for name, own in self._candidate_stats.items() if name != self.best}
        if others and (self.with_role("with-memory") or (tuned and tuned.name == self.best)):
            return best_on_validation(others)
        if pretrained and pretrained.name != self.best:
            return pretrained.name
        return self.test_sets[0].naive[0].name

    @property
    def worse_than_copying(self) -> list[TestSet]:
        def chrf(system: System) -> float:
            return float(system.scores["chrf"]["score"])

        return [test for test in self.test_sets if chrf(test[self.best]) < chrf(test["copy"])]

    @property
    def _candidate_stats(self) -> dict[str, Json]:
        forward = (model for model in self.models if not model.is_reversed)
        return {model.name: model.stats for model in forward if model.name in self.candidates}

    @property
    def tasks(self) -> list[Json]:
        """The tasks that had ended when the report was begun."""
        return [task for task in self.record["tasks"] if task["state"] in ("cached", "done")]
