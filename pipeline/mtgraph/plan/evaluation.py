"""How the models are judged: each on each test set, and the best one by the gate."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import structs

from mtgraph.config import locations, measures, model_data, presets, registry, roles
from mtgraph.config.sections.datasets import TestEntry
from mtgraph.config.sections.evaluation import Decoding, Gate
from mtgraph.config.sections.teacher import Teacher
from mtgraph.config.settings import gate, lineage, report, translate
from mtgraph.config.settings.base import LanguagePair
from mtgraph.config.validated import Config
from mtgraph.plan import earlier, fetching, own_code
from mtgraph.plan.data import Data, TestSet
from mtgraph.plan.earlier import EarlierData
from mtgraph.plan.fetching import Fetch
from mtgraph.plan.references import Corpus, Model
from mtgraph.plan.spec import Resources

_BASELINE_SUFFIX = "-baseline"
_BASELINE_TESTS = TestEntry(name="the baseline's test sets")
_CORRECTIONS = TestEntry(name="corrections")


@dataclass(frozen=True)
class Trial:
    """One model on one test set: a task of the `decode` kind, and one of `evaluate`."""

    model: Model
    test: TestSet
    marian_toolchain: str | None  # if Marian decodes
    settings: translate.Settings
    glossary: dict[str, Corpus]  # by which it is scored
    function: str | None  # the user's own measure, which is for the experiment's target language
    function_files: dict[str, Path]

    @property
    def given_glossary(self) -> dict[str, Corpus]:
        """The glossaries with which it is translated. Firefox's engine takes none."""
        return {} if self.model.role == roles.IN_FIREFOX else self.glossary

    @property
    def name(self) -> str:
        return f"{self.model.slug}-{self.test.slug}"

    @property
    def corpus(self) -> Corpus:
        return self.test.corpus.reversed() if self.model.role.is_reversed else self.test.corpus

    @property
    def files(self) -> dict[str, str | Path]:
        """The further references and the function, which are for the experiment's direction."""
        return {} if self.model.role.is_reversed else self.test.references | self.function_files

    @property
    def decoder(self) -> str:
        if self.model.role == roles.IN_FIREFOX:
            return registry.BERGAMOT_DECODER
        return registry.MARIAN_DECODER if self.marian_toolchain else self.model.decoder

    @property
    def modules(self) -> dict[str, str]:
        return {"decoder": self.decoder}

    @property
    def toolchains(self) -> list[str]:
        if self.model.role == roles.IN_FIREFOX:
            return ["bergamot"]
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
    function_files: dict[str, Path]
    baseline: Fetch | None
    candidates: list[str]  # the names of the models among which the best is chosen
    gate: gate.Settings | None
    start_data: EarlierData | None
    baseline_data: EarlierData | None
    lineage: lineage.Settings | None  # if an earlier model's data is known, or a later one needs it
    earlier_trials: list[Trial]  # on all the baseline's own test sets, as one text
    publishes_lineage: bool
    correction_trials: list[Trial]  # of each candidate, on the corrections

    @property
    def earlier_data(self) -> list[EarlierData]:
        return list(filter(None, [self.start_data, self.baseline_data]))

    @property
    def decodings(self) -> list[Trial]:
        return self.trials + self.earlier_trials + self.correction_trials

    @property
    def compared_models(self) -> list[Model]:
        """The baseline and whatever may be compared with it."""
        return [m for m in self.models if not m.role.is_reversed] if self.baseline else []

    @property
    def lineage_files(self) -> list[str]:
        return list(lineage.FILES)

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
    candidates = [m.name for m in models if m.role.is_candidate and not m.role.is_reversed]
    metrics = [m for m in measures.METRICS if m in {"bleu", "chrf", *sections.evaluation.metrics}]
    comet = baseline_name = None
    if "comet" in metrics:
        key, written = ("evaluation", "comet-model"), sections.evaluation.comet_model
        comet = fetching.metric_model(
            config, key, written or registry.COMET_MODEL, registry.COMET_SOURCE
        )
    if baseline := _baseline(config):
        family, endpoint = (
            baseline.address.family,
            sections.gate.endpoint if sections.gate else None,
        )
        models = [
            Model(roles.BASELINE, baseline.task, family, _BASELINE_SUFFIX, endpoint),
            *models,
        ]
        baseline_name = models[0].name

    function, function_files = None, dict[str, Path]()
    if sections.evaluation.function:
        with config.document.reading("evaluation", "function"):
            function, function_files = own_code.function_at(
                sections.evaluation.function, config.base
            )

    marian = sections.teacher.marian_toolchain if sections.marian_args.decoding_teacher else None

    def trial(model: Model, test: TestSet) -> Trial:
        is_student = model.role.kind in roles.STUDENT_KINDS
        has_memory = model.role == roles.WITH_MEMORY
        by_marian = model.family_name == "native" and not (is_student or has_memory)
        arguments = sections.marian_args.decoding_teacher if by_marian else {}
        decoding = sections.decoding
        if model.endpoint:  # It has no beam, so no line is paid for again when that changes.
            decoding = Decoding()
        # Firefox searches greedily.
        beam_size = 1 if model.role == roles.IN_FIREFOX else decoding.beam_size
        int8 = decoding.int8 or model.role.kind == roles.QUANTIZED.kind
        settings = translate.Settings(beam_size, int8, arguments)
        # The check of the corrections asks what the model itself has learned.
        is_plain = model.role.is_reversed or test.entry is _CORRECTIONS
        glossary = {} if is_plain else data.glossary_files
        own = None if model.role.is_reversed else function
        toolchain = marian if by_marian else None
        return Trial(model, test, toolchain, settings, glossary, own, function_files)

    trials = [trial(model, test) for model in models for test in data.test_sets]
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
        judging = gate.Settings(
            candidates,
            baseline_name,
            sets,
            limits.tolerances,
            limits.level,
            _seed_spread(config, limits),
            _large_drops(config, limits),
        )

    start_data, baseline_data = earlier.of_start(config), None
    if baseline and limits and limits.baseline:
        baseline_data = earlier.of_baseline(config, limits.baseline)
    uses_earlier = not limits or limits.baseline_test_sets
    # A start is the best model only where nothing is trained.
    trains = any(model.role.kind != roles.PRETRAINED.kind for model in models)
    forward = [m for m in models if m.role.is_candidate and not m.role.is_reversed]
    contenders = [m for m in forward if not (trains and _is_start(m))]
    shipped = [m for m in contenders if m.role in (roles.QUANTIZED, roles.WITH_MEMORY)]
    contenders = shipped or contenders
    corpus = replace(data.merged, task=f"lineage-{data.merged.src}-{data.merged.trg}")
    corpus = replace(corpus, name=lineage.EARLIER_TESTS)
    slug = f"baseline-tests{data.label_suffix}"
    joined = TestSet(0, _BASELINE_TESTS.name, slug, corpus, _BASELINE_TESTS, {})
    recording, publishes_lineage = None, _publishes_lineage(config)
    if start_data or baseline_data or publishes_lineage or data.corrections:
        names, has_start = [test.name for test in data.test_sets], any(map(_is_start, models))
        recording = lineage.Settings(corpus.src, corpus.trg, names, trains, has_start, uses_earlier)
    correction_trials = []
    if data.corrections:
        fixed = TestSet(0, _CORRECTIONS.name, _CORRECTIONS.name, data.corrections, _CORRECTIONS, {})
        correction_trials = [trial(model, fixed) for model in models if model.name in candidates]
    return Evaluation(
        models=models,
        trials=trials,
        metrics=metrics,
        comet=comet,
        function_files=function_files,
        baseline=baseline,
        candidates=candidates,
        gate=judging,
        start_data=start_data,
        baseline_data=baseline_data,
        lineage=recording,
        earlier_trials=[trial(m, joined) for m in contenders if baseline_data and uses_earlier],
        publishes_lineage=publishes_lineage,
        correction_trials=correction_trials,
    )


def _is_start(model: Model) -> bool:
    return model.role == roles.PRETRAINED


def _seed_spread(config: Config, limits: Gate) -> dict[str, float]:
    """Own tolerances say what a config accepts, and a tuned baseline was not trained anew."""
    if limits.seed_spread is not None:
        return limits.seed_spread
    has_tolerances = "tolerances" in (config.document.data.get("gate") or {})
    tunes_baseline = config.sections.teacher.model == limits.baseline
    return {} if has_tolerances or tunes_baseline else measures.SEED_SPREAD


def _large_drops(config: Config, limits: Gate) -> dict[str, float]:
    for name, drop in limits.large_drops.items():
        if drop <= limits.tolerances.get(name, drop):
            problem = f"{name} needs a tolerance in gate.tolerances, and a smaller one"
            raise config.document.error(("gate", "large-drops", name), problem)
    return limits.large_drops or measures.large_drops(limits.tolerances)


def _publishes_lineage(config: Config) -> bool:
    """Whoever has written that no corpora are to be published means the test sets too."""
    if not (publish := config.sections.publish):
        return False
    if publish.test_sets is not None:
        return publish.test_sets
    return publish.corpora or "corpora" not in config.document.data["publish"]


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
    section = Teacher(model=written, endpoint=sections.gate.endpoint if sections.gate else None)
    fetch = fetching.translation_model(config, key, section, pair, _BASELINE_SUFFIX)
    if (found := earlier.pair_on_disk(fetch.address)) and not model_data.is_same_pair(
        found, LanguagePair(*pair)
    ):
        problem = f"this model translates {found.src} to {found.trg}, not {' to '.join(pair)}"
        raise config.document.error(key, problem)
    return replace(fetch, settings=structs.replace(fetch.settings, needs_pair=True))
