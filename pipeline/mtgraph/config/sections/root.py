"""The top level of the config."""

import functools
from typing import Annotated, Any

import voluptuous as vol

from mtgraph.config import mozilla, stages, toolchains
from mtgraph.config.schema.declaration import Section
from mtgraph.config.schema.validators import Anything, Argument, Choice, Normalised, Text
from mtgraph.config.sections.corrections import Corrections
from mtgraph.config.sections.datasets import Datasets
from mtgraph.config.sections.delivery import Export, Publish, Tracking
from mtgraph.config.sections.evaluation import Decoding, Evaluation, Gate, ModelData
from mtgraph.config.sections.experiment import ExperimentSection
from mtgraph.config.sections.machines import Cache, Resources, Slurm, Taskcluster
from mtgraph.config.sections.memory import Memory
from mtgraph.config.sections.monolingual import BackTranslation, OtherDirection
from mtgraph.config.sections.rl import RewardModel, Rl
from mtgraph.config.sections.student import Distillation, Student
from mtgraph.config.sections.teacher import Teacher
from mtgraph.suggest import unknown

REUSE_KEYS = ("previous-group-ids", "start-stage", "start-task-prefix")


def _stage(beyond: str, value: object) -> str:
    """`beyond` stands for those of Mozilla's stages that lie beyond all of ours."""
    if not (stage := stages.resolve(Text()(value))):
        raise vol.Invalid(unknown("stage", value, stages.names()))
    return beyond if stage in (stages.LATER, stages.WHOLE_GRAPH) else stage


_StartStage = Annotated[str, Normalised(functools.partial(_stage, "report"))]
_TargetStage = Annotated[str, Normalised(functools.partial(_stage, stages.WHOLE_GRAPH))]
_Toolchain = Annotated[str, Choice("toolchain", toolchains.known())]


class MarianArguments(Section, frozen=True):
    ignored = mozilla.foreign_keys("marian-args")

    training_teacher: dict[str, Annotated[str, Argument()]] = {}
    """The options with which `engine: marian` trains."""
    training_backward: dict[str, Annotated[str, Argument()]] = {}
    """The options with which it trains the backward model."""
    training_student: dict[str, Annotated[str, Argument()]] = {}
    """The options with which it trains the student."""
    decoding_teacher: dict[str, Annotated[str, Argument()]] = {}
    """If any options are given here, Marian decodes the test sets with them, but for a student."""


class Sections(Section, frozen=True):
    ignored = mozilla.foreign_keys("")

    experiment: ExperimentSection
    """The language pair, and what is done with the data."""
    datasets: Datasets
    """The corpora."""
    teacher: Teacher = Teacher()
    """How the translation model is trained."""
    backward: Teacher | None = None
    """How the model that back-translates is trained. The values of `teacher` are its defaults."""
    back_translation: BackTranslation = BackTranslation()
    """How `datasets.mono-trg` is translated, and mixed with the real pairs."""
    other_direction: OtherDirection | None = None
    """The trained models that differ for `trg` to `src`, with `experiment.both-directions`."""
    corrections: Corrections = Corrections()
    """How `datasets.corrections` are mixed with the other data."""
    rl: Rl | None = None
    """How it is tuned by reinforcement learning. Without this section, it is not."""
    reward_model: RewardModel = RewardModel()
    """How the `learned` reward is trained on `datasets.preferences`."""
    memory: Memory | None = None
    """With this section, the model keeps its training pairs as a
    [translation memory](translating.md#a-model-with-a-memory), and follows its near matches."""
    distillation: Distillation = Distillation()
    """How the teacher translates the student's text, and how the translations are chosen."""
    student: Student | None = None
    """How a small [student](students.md) is trained. Without this section, there is none."""
    sweep: dict[str, list[Annotated[Any, Anything()]]] | None = None
    """Dotted keys, each with the values to try. Every combination is a [variant](sweeps.md)."""
    decoding: Decoding = Decoding()
    """How the test sets are translated."""
    evaluation: Evaluation = Evaluation()
    """What is measured on the test sets."""
    gate: Gate | None = None
    """What the best model must reach. Without this section, nothing is required."""
    earlier_data: dict[str, ModelData] | None = None
    """Where the data of a model is, by its address. Pinning `run:NAME` or `main` fills this in."""
    publish: Publish | None = None
    """Where a model that passes the gate goes. Without this section, it is not published."""
    export: Export = Export()
    """The forms in which the final model is written for other programs."""
    tracking: Tracking = Tracking()
    """Where else the training curves go. This changes no digest."""
    marian_args: MarianArguments = MarianArguments()
    """Marian's own options, without their dashes."""
    toolchains: list[_Toolchain] = []
    """Toolchains to build although no task needs them."""
    resources: Resources = Resources()
    """What a run may use of the machine. This changes no digest."""
    cache: Cache | None = None
    """A cache that machines share. This changes no digest."""
    slurm: Slurm = Slurm()
    """The jobs of `run --on slurm`. This changes no digest."""
    target_stage: _TargetStage = stages.WHOLE_GRAPH
    """The kind to stop at, or one of Mozilla's stages."""
    previous_group_ids: list[str] = []
    """The groups on Taskcluster whose tasks are reused."""
    start_stage: _StartStage | None = None
    """The first kind that is not taken from those groups."""
    start_task_prefix: _StartStage | None = None
    """Another name for `start-stage`."""
    taskcluster: Taskcluster = Taskcluster()
    """The workers on Taskcluster. This changes no digest."""
