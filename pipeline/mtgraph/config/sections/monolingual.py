"""The keys for monolingual text, and the `back-translation` section."""

from typing import Annotated, Literal

from mtgraph.config.schema.declaration import Count, Section, Share
from mtgraph.config.schema.validators import Number

_DocumentScore = Annotated[float, Number(0, 10)]


class SentenceLimits(Section, frozen=True):
    shorthand = "total"

    total: Count = 100_000_000
    """The most sentences of all the sets together. A plain number stands for this key."""
    per_dataset: Count = 70_000_000
    """The most sentences of each set. Of more, a random sample is taken."""


class DocumentScores(Section, frozen=True):
    mono_src: _DocumentScore = 7.0
    """The least score, from 0 to 10, of a document in the source language."""
    mono_trg: _DocumentScore = 7.0
    """The least score of a document in the target language."""


class FluencyThresholds(Section, frozen=True):
    default_threshold: Share = 0.0
    """The least fluency by KenLM that a sentence needs. With 0, fluency is not measured."""
    dataset_thresholds: dict[str, Share] = {}
    """Other thresholds for some sets, by their names."""


class Fluency(Section, frozen=True):
    mono_src: FluencyThresholds = FluencyThresholds()
    """The thresholds for `datasets.mono-src`."""
    mono_trg: FluencyThresholds = FluencyThresholds()
    """The thresholds for `datasets.mono-trg`."""


class BackTranslation(Section, frozen=True):
    search: Literal["sampling", "beam"] = "sampling"
    """How the backward model translates. Samples are more varied, and cheaper to make."""
    beam_size: Count = 4
    """The number of hypotheses that beam search keeps."""
    temperature: Annotated[float, Number(0.01, 2)] = 0.7
    """The temperature of sampling. A lower one gives likelier and less varied translations."""
    top_k: Count = 10
    """The number of the likeliest tokens among which sampling chooses."""
    rounds: Annotated[int, Number(1, 4)] = 1
    """How often the text is translated and learned from, each time by better models."""
    shards: Annotated[int, Number(1, 500)] = 2
    """The number of tasks that share the translating. It does not change the result."""
    tag: bool | None = None
    """Whether the model is shown which pairs are synthetic; its input never needs a mark. Without
    tags, each epoch ends on real pairs. Marian cannot do that, so only it tags by default."""
    min_real_share: Annotated[float, Number(0, 0.9)] = 0.25
    """The least share of real pairs in an epoch. They are repeated until they reach it."""


class OtherDirection(Section, frozen=True):
    model: str | None = None
    """What `teacher.model` is for `trg` to `src`, by default the same."""
    baseline: str | None = None
    """What `gate.baseline` is for `trg` to `src`, by default the same; or `none`."""
