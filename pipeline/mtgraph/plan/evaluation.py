"""How the models are judged: each on each test set, and the best one by the gate."""

import os
from dataclasses import dataclass

from mtgraph.config import locations, measures, presets, registry, roles
from mtgraph.config.sections.evaluation import Gate
from mtgraph.config.sections.teacher import Teacher
from mtgraph.config.settings import gate, report
from mtgraph.config.validated import Config
from mtgraph.plan import fetching
from mtgraph.plan.data import Data, TestSet
from mtgraph.plan.fetching import Fetch
from mtgraph.plan.references import Corpus, Model
from mtgraph.plan.spec import Resources

_BASELINE_SUFFIX = "-baseline"


@dataclass(frozen=True)
class Trial:
    """One model on one test set: a task of the `decode` kind, and one of `evaluate`."""

    model: Model
    test: TestSet
    marian_toolchain: str | None  # if Marian decodes

    @property
    def name(self) -> str:
        return f"{self.model.slug}-{self.test.slug}"

    @property
    def corpus(self) -> Corpus:
        return self.test.corpus.reversed() if self.model.role.is_reversed else self.test.corpus

    @property
    def references(self) -> dict[str, str]:
        """The further references, which are in the experiment's target language."""
        return {} if self.model.role.is_reversed else self.test.references

    @property
    def decoder(self) -> str:
        return registry.MARIAN_DECODER if self.marian_toolchain else self.model.family.decoder

    @property
    def toolchains(self) -> list[str]:
        return [self.marian_toolchain] if self.marian_toolchain else []

    @property
    def resources(self) -> Resources:
        return Resources("share", "one" if self.marian_toolchain else "none")


@dataclass(frozen=True)
class Evaluation:
    models: list[Model]
    trials: list[Trial]
    metrics: list[str]
    comet: Fetch | None
    baseline: Fetch | None
    candidates: list[str]  # the names of the models among which the best is chosen
    gate: gate.Settings | None

    @property
    def metrics_without_models(self) -> list[str]:
        return [name for name in self.metrics if name != "comet"]

    @property
    def toolchains(self) -> list[str]:
        return ["comet"] if self.comet else []

    @property
    def resources(self) -> Resources:
        return Resources("all", "one") if self.comet else Resources()

    @property
    def reported(self) -> list[report.ReportedModel]:
        return [report.ReportedModel(m.name, m.role.name, m.role.is_reversed) for m in self.models]


def resolve(config: Config, data: Data, models: list[Model]) -> Evaluation:
    sections = config.sections
    candidates = [model.name for model in models if not model.role.is_reversed]
    metrics = [m for m in measures.METRICS if m in {"bleu", "chrf", *sections.evaluation.metrics}]
    comet = baseline_name = None
    if "comet" in metrics:
        key, written = ("evaluation", "comet-model"), sections.evaluation.comet_model
        comet = fetching.metric_model(
            config, key, written or registry.COMET_MODEL, registry.COMET_SOURCE
        )
    if baseline := _baseline(config):
        models = [
            Model(roles.BASELINE, baseline.task, baseline.address.family, _BASELINE_SUFFIX),
            *models,
        ]
        baseline_name = models[0].name

    marian = sections.teacher.marian_toolchain if sections.marian_args.decoding_teacher else None
    trials = [
        Trial(model, test, marian if model.family_name == "native" else None)
        for model in models
        for test in data.test_sets
    ]
    judging = None
    if limits := sections.gate or (Gate() if sections.publish else None):
        sets = [
            gate.TestSet(
                test.name,
                floors=limits.floors | (test.entry.floors or {}),
                ceilings=limits.ceilings | (test.entry.ceilings or {}),
            )
            for test in data.test_sets
        ]
        judging = gate.Settings(candidates, baseline_name, sets, limits.tolerances, limits.level)
    return Evaluation(models, trials, metrics, comet, baseline, candidates, judging)


def _baseline(config: Config) -> Fetch | None:
    sections, key = config.sections, ("gate", "baseline")
    if not (written := sections.gate.baseline if sections.gate else None):
        return None
    if written in presets.NAMES:
        raise config.document.error(key, "a baseline is a trained model, not a preset")
    path = locations.located(written, config.base)
    destination = sections.publish and locations.absolute(sections.publish.location, config.base)
    is_empty = os.path.isdir(path) and not any(path.iterdir())  # noqa: PTH112 (takes a long name)
    if (str(path) == destination or is_empty) and not (path / locations.LATEST).exists():
        return None  # nothing is published there yet
    pair = sections.experiment.src, sections.experiment.trg
    return fetching.translation_model(config, key, Teacher(model=written), pair, _BASELINE_SUFFIX)
