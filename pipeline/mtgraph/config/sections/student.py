"""The `distillation` and `student` sections."""

from typing import Annotated, Literal

from msgspec import field

from mtgraph.config import registry
from mtgraph.config.schema.declaration import Count, NonNegative, Section
from mtgraph.config.schema.validators import Choice, Number
from mtgraph.config.sections.rl import RewardWeights
from mtgraph.config.sections.teacher import Augmentations, Teacher

DEFAULT_CANDIDATES = 8
_AUGMENTATIONS = {
    "upper": 0.03,
    "title": 0.03,
    "punct": 0.1,
    "typos": 0.05,
    "noise": 0.002,
    "inline-noise": 0.01,
    "literals": 0.25,
}


class Distillation(Section, frozen=True):
    candidates: Annotated[int, Number(1, 64)] | None = None
    """The number of translations of each sentence: by default 8, but 1 from an endpoint."""
    search: Literal["beam", "sampling"] = "beam"
    """How a model finds its candidates. Samples are more varied, and suit a strong reward."""
    beam_size: Count | None = None
    """The number of hypotheses that beam search keeps, by default that of the candidates."""
    temperature: Annotated[float, Number(0.01, 2)] = 0.7
    """The temperature of sampling."""
    top_k: Count = 10
    """The number of the likeliest tokens among which sampling chooses."""
    int8: bool = True
    """Whether beam search on a CPU rounds the teacher's weights to 8 bits, which is faster."""
    ensemble: bool = True
    """Whether the teachers of `experiment.teacher-ensemble` translate together, rather than the
    best alone. With an `rl` section, the tuned model translates."""
    shards: Annotated[int, Number(1, 500)] | None = None
    """The number of tasks that share each text: by default 2, but 1 for an endpoint. It does not
    change the result."""
    choose_by: RewardWeights = field(default_factory=lambda: {"chrf": 1.0})
    """The rewards by which a candidate is chosen. Where there is no reference, the weights of
    `chrf` and `bleu` go to the candidate's agreement with the others."""
    drop_worst: Annotated[float, Number(0, 0.9)] = 0.05
    """The share of the pairs that is dropped for the lowest rewards among those of like length."""
    comet_model: str | None = None
    """The address of the `comet` reward's model, by default wmt22-comet-da."""
    encoder: str | None = None
    """The address of the encoder of the `embedding` and `learned` rewards, by default MiniLM."""
    function: str | None = None
    """The `function` reward, as `FILE.py:NAME`."""


class Student(Teacher, frozen=True):
    model: str = "auto"
    """A [student's preset](students.md#the-student) (`auto`, `nano`, `tiny`, `base-memory` or
    `base`), or the address of a Marian or mtgraph model to start from."""
    augment: Augmentations = field(default_factory=_AUGMENTATIONS.copy)
    """Changed copies of some pairs, which teach the student to bear with text from the web."""
    vocabulary_size: Annotated[int, Number(300)] | None = None
    """The number of pieces in its own vocabulary, by default as `experiment.spm-vocab-size`."""
    aligner: Annotated[str, Choice("aligner", registry.ALIGNERS)] = "builtin"
    """The program that aligns words. `eflomal` is a toolchain, and needs a C compiler."""
    guided_alignment: NonNegative = 0.1
    """The weight of the loss that teaches the attention by which Firefox places HTML tags."""
    evaluate_in_firefox: bool = False
    """Whether the test sets are also translated in Firefox's engine, which needs Node.js."""
