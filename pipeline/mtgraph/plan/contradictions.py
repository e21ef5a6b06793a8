"""What is wrong with a config although each of its values is valid by itself."""

import re
from collections.abc import Iterator, Mapping

from mtgraph.config import locations, measures, presets, roles
from mtgraph.config.reading.document import KeyPath, Problem
from mtgraph.config.sections.teacher import Hyperparameters
from mtgraph.config.validated import Config
from mtgraph.plan import (
    corrections,
    datasets,
    endpoint_contradictions,
    monolingual_contradictions,
    student_contradictions,
    tuning_contradictions,
)
from mtgraph.plan.experiment import Experiment
from mtgraph.plan.training import Stage
from mtgraph.suggest import unknown

_SCORING = ("experiment", "bicleaner")
_NO_CREDENTIALS = "must hold no credentials; they come from the environment"
_MARIAN_OPTIONS_OF_OURS = {
    *("config", "model", "models", "vocabs", "train-sets", "valid-sets", "input", "output"),
    *("devices", "cpu-threads", "log", "quiet", "tempdir", "n-best", "keep-best", "no-reload"),
}


def contradictions(config: Config, experiment: Experiment) -> Iterator[Problem]:
    if experiment.src == experiment.trg:
        yield ("experiment", "trg"), f"the same language as src, {experiment.src}"
    given = config.sections.datasets
    if not (given.train or given.corrections or given.test):
        yield ("datasets", "test"), "needs a set, as there is no training data to hold one out from"
    if experiment.is_variant and not experiment.data.has_devtest:
        yield ("sweep",), "variants are ranked on validation, so give datasets.devtest"
    for stage in (stage for direction in experiment.directions for stage in direction.all_stages):
        yield from _recipe(config, stage)
        yield from _start(config, stage)
    yield from monolingual_contradictions.contradictions(config, experiment)
    yield from endpoint_contradictions.contradictions(config, experiment)
    yield from student_contradictions.contradictions(config, experiment)
    yield from tuning_contradictions.contradictions(config, experiment)
    for check in (_scoring, _marian, _memory, _limits, _elsewhere):
        yield from check(config, experiment)
    yield from corrections.contradictions(config)


def leftovers(config: Config, experiment: Experiment) -> Iterator[Problem]:
    """Yield the settings that have nothing to apply to."""
    sections, teachers = config.sections, experiment.trainings["teacher"]
    for dataset in experiment.data.datasets:
        for index in dataset.repeats:
            yield ("datasets", dataset.role, index), f"{dataset.name} is listed twice"
    thresholds = list(sections.experiment.bicleaner.dataset_thresholds)
    for key, problem in _unknown_training_sets(config, experiment, thresholds):
        yield (*_SCORING, "dataset-thresholds", key), problem
    if sections.marian_args.training_teacher and sections.teacher.engine != "marian":
        yield ("marian-args", "training-teacher"), "only `teacher.engine: marian` reads this"
    yield from monolingual_contradictions.leftovers(config, experiment)
    yield from student_contradictions.leftovers(config, experiment)
    learns_vocabulary = experiment.vocabularies or experiment.student_vocabulary
    for key in () if learns_vocabulary else ("spm-vocab-size", "spm-vocab-split"):
        if config.document.data["experiment"].get(key) and config.values["experiment"][key]:
            yield ("experiment", key), "the pretrained model brings its own vocabulary"
    unused = (
        [("experiment", "teacher-ensemble")]
        if sections.experiment.teacher_ensemble > 1 and not teachers
        else []
    )
    for stage in (stage for stage in experiment.stages if not stage.trainings):
        name = str(stage.role.section)
        keys = sorted({*Hyperparameters.__struct_encode_fields__, "augment"} - {"epochs"})
        unused += [(name, key) for key in keys if stage.written.get(key, {}) != {}]
    yield from ((path, "the model is used as it is, and not trained") for path in unused)
    if config.document.data.get("corrections") and not sections.datasets.corrections:
        yield ("corrections",), "needs datasets.corrections"
    if sections.previous_group_ids and not config.start_stage:
        yield ("previous-group-ids",), "needs start-stage, to say which tasks are reused"


def _memory(config: Config, experiment: Experiment) -> Iterator[Problem]:
    sections = config.sections
    if not sections.memory:
        return
    if sections.student:
        yield ("memory",), "a student is made to be exported, and no export can hold a memory"
    elif experiment.exported_model.family_name != "native":
        yield ("memory",), "only one of mtgraph's or Marian's transformers can have a memory"
    elif not experiment.data.weights:
        yield ("memory",), "is made of the training pairs, so give datasets.train"
    elif sections.rl and sections.rl.departs_from_references:
        yield ("memory",), "its translations would undo the style that rl teaches"


def _scoring(config: Config, experiment: Experiment) -> Iterator[Problem]:
    scoring = config.sections.experiment.bicleaner
    for key, problem in _unknown_training_sets(config, experiment, scoring.train_on):
        yield (*_SCORING, "train-on", scoring.train_on.index(key)), problem
    thresholds = scoring.dataset_thresholds
    named = datasets.by_name(thresholds, experiment.data.datasets, config.base)
    for each in experiment.data.training_sets:
        keys = named[each.dataset.name]
        if len({thresholds[key] for key in keys}) > 1:
            yield (*_SCORING, "dataset-thresholds", keys[1]), f"the same dataset as {keys[0]}"
        if each.entry.trusted and keys and thresholds[keys[0]]:
            yield (*_SCORING, "dataset-thresholds", keys[0]), "a trusted set is not scored"
        if each.entry.trusted and each.entry.clean is not None:
            yield (
                ("datasets", "train", each.dataset.index, "clean"),
                "a trusted set is not filtered",
            )


def _unknown_training_sets(
    config: Config, experiment: Experiment, keys: list[str]
) -> Iterator[tuple[str, str]]:
    named = datasets.by_name(keys, experiment.data.datasets, config.base)
    names = [each.dataset.name for each in experiment.data.training_sets]
    known = {key for name in names for key in named[name]}
    return ((key, unknown("training set", key, names)) for key in keys if key not in known)


def _recipe(config: Config, stage: Stage) -> Iterator[Problem]:
    name = str(stage.role.section)
    written, recipes = stage.written, stage.recipes
    for shape in filter(None, (recipe.shape for recipe in recipes)):
        if shape.width % (2 * shape.heads):
            sizes = f"width {shape.width} with {shape.heads} heads"
            yield (name,), f"{sizes}: the width must be a multiple of twice the heads"
            break
    schedule = recipes[0].schedule
    if "decay-share" in written and schedule != "linear":
        yield (name, "decay-share"), f"the schedule is {schedule}, not linear"
    if schedule == "inverse-sqrt" and not recipes[0].warmup_share:
        yield (name, "warmup-share"), "inverse-sqrt falls from the warm-up's end, so needs one"
    if stage.section.engine == "marian":
        for key, value in presets.MARIAN_FIXES.items():
            if written.get(key, value) != value:
                yield (name, key), f"Marian has only {value}"
        for key in sorted(written.keys() & {"max-hours", "init-scale", "precision"}):
            yield (name, key), "only the torch engine has this"


def _start(config: Config, stage: Stage) -> Iterator[Problem]:
    if not stage.start:
        return
    name, sections = str(stage.role.section), config.sections
    for key in sorted(stage.written.keys() & {*presets.SHAPE_KEYS, "init-scale"}):
        yield (name, key), "the pretrained model decides this"
    has_data = sections.datasets.train or sections.datasets.corrections
    if not has_data and stage.written.get("epochs") and stage.role != roles.STUDENT:
        yield (name, "epochs"), "there is no training data"
    if stage.start.address.family == "huggingface":
        if stage.section.engine == "marian":
            yield (name, "engine"), "Marian cannot train a Hugging Face model"
        if stage.role == roles.TEACHER and sections.marian_args.decoding_teacher:
            yield ("marian-args", "decoding-teacher"), "Marian cannot run a Hugging Face model"
        is_final = stage.role == roles.TEACHER and not sections.student
        if is_final and "marian" in (sections.export.formats or []):
            yield ("export", "formats"), "a Hugging Face model has no Marian form"


def _marian(config: Config, _: Experiment) -> Iterator[Problem]:
    if config.sections.marian_args.decoding_teacher and config.sections.decoding.int8:
        yield ("decoding", "int8"), "for CTranslate2, but with decoding-teacher Marian decodes"
    for section in (
        "training-teacher",
        "training-backward",
        "training-student",
        "decoding-teacher",
    ):
        for name in config.values["marian-args"][section]:
            if not re.fullmatch("[a-z][a-z0-9-]+", name):
                yield ("marian-args", section, name), "give a long option, without its dashes"
            elif name in _MARIAN_OPTIONS_OF_OURS:
                yield ("marian-args", section, name), "mtgraph sets this option itself"


def _limits(config: Config, experiment: Experiment) -> Iterator[Problem]:
    gate, evaluation = config.values.get("gate", {}), experiment.evaluation
    limits: dict[KeyPath, Mapping[str, float]] = {
        ("gate", key): gate.get(key, {}) for key in ("floors", "ceilings", "tolerances")
    }
    for test in experiment.data.test_sets:
        for key, own in {"ceilings": test.entry.ceilings, "floors": test.entry.floors}.items():
            limits["datasets", "test", test.index, key] = own or {}
            if own is not None and not gate:
                yield (
                    ("datasets", "test", test.index, key),
                    "needs a `gate` section, even an empty one",
                )
    for path, names in limits.items():
        for name in names:
            if name == measures.OWN and not evaluation.function_files:
                yield (*path, name), "needs evaluation.function"
            elif name in measures.NAMED_METRICS and name not in evaluation.metrics:
                yield (*path, name), f"add {name} to evaluation.metrics"
            if measures.MEASURES[name].needs_glossary and not experiment.data.given["glossary"]:
                yield (*path, name), "needs datasets.glossary"
    if config.sections.evaluation.comet_model and not evaluation.comet:
        yield ("evaluation", "comet-model"), "add comet to evaluation.metrics"


def _elsewhere(config: Config, _: Experiment) -> Iterator[Problem]:
    """Check what names a location, or an earlier run."""
    sections, publish = config.sections, config.sections.publish
    if sections.cache and locations.has_credentials(sections.cache.location):
        yield ("cache", "location"), _NO_CREDENTIALS
    if publish and locations.has_credentials(publish.location):
        yield ("publish", "location"), _NO_CREDENTIALS
    version = publish.version if publish else None
    if version and (not locations.VERSION.fullmatch(version) or version == locations.LATEST):
        yield ("publish", "version"), 'expected letters, digits, dots and dashes, but not "latest"'
    if config.start_stage and not sections.previous_group_ids:
        yield ("start-stage",), "needs previous-group-ids, to take the earlier tasks from"
    if sections.start_stage and sections.start_task_prefix:
        yield ("start-task-prefix",), "another name for start-stage; give one of them"
