"""The roles that a model can have. Evaluation, the gate and the report take models by role."""

from typing import NamedTuple


class Role(NamedTuple):
    name: str
    kind: str  # which makes such models
    slug: str  # in the labels of their evaluations
    section: str | None = None  # of the config, with the keys of `teacher`, if `train` makes them
    is_reversed: bool = False  # whether they translate from trg to src
    is_candidate: bool = True  # whether one of them can be the best model


BASELINE = Role("baseline", "pretrained", "pretrained")
PRETRAINED = Role("pretrained", "pretrained", "pretrained")
BACKWARD = Role("backward", "train-backward", "backward", section="backward", is_reversed=True)
# The teacher of a round of back-translation that is not the last.
EARLIER_TEACHER = Role("earlier", "train-teacher", "teacher", section="teacher", is_candidate=False)
TEACHER = Role("teacher", "train-teacher", "teacher", section="teacher")
TUNED = Role("tuned", "rl-finetune", "rl")
WITH_MEMORY = Role("with-memory", "add-memory", "memory")
ENSEMBLE = Role("ensemble", "join-teachers", "ensemble", is_candidate=False)
STUDENT = Role("student", "train-student", "student", section="student")
TUNED_STUDENT = Role("tuned-student", "rl-student", "rl-student")
QUANTIZED = Role("quantized", "quantize", "quantized")
# The quantised student once more, as Firefox's engine runs it.
IN_FIREFOX = Role("firefox", "quantize", "quantized", is_candidate=False)
ROLES = [
    BASELINE,
    PRETRAINED,
    BACKWARD,
    TEACHER,
    TUNED,
    WITH_MEMORY,
    ENSEMBLE,
    STUDENT,
    TUNED_STUDENT,
    QUANTIZED,
]

STUDENT_KINDS = (STUDENT.kind, TUNED_STUDENT.kind, QUANTIZED.kind)
CHOOSING_KIND = "choose-teacher"  # which passes on the best of an ensemble
RANKING_KIND = "choose-variant"  # which passes on the best of a sweep
MODEL_KINDS = tuple(dict.fromkeys([*(role.kind for role in ROLES), CHOOSING_KIND]))
