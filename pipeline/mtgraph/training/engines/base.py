"""What every engine of supervised training offers. Each is a module with a function `fit`."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from mtgraph.config.settings.train_teacher import Recipe
from mtgraph.corpus.segments import Corpus
from mtgraph.events import Events
from mtgraph.models.architecture import Architecture
from mtgraph.models.folder import Weights
from mtgraph.models.vocabulary import Vocabularies
from mtgraph.tools.tool import Tool


@dataclass(frozen=True)
class Course:
    """What is to be learned, how, and with what."""

    train: Corpus
    validation: Corpus
    vocabularies: Vocabularies
    shape: Architecture
    recipe: Recipe
    marian_args: Mapping[str, str]
    seed: int
    threads: int
    gpus: int
    scratch: Path
    checkpoint: Path
    tool: Tool
    events: Events


@dataclass(frozen=True)
class Fitted:
    shape: Architecture
    weights: Weights
    epochs: int
    updates: int
    too_long: int  # pairs that were left out
    validation_cross_entropy: float


class Engine(Protocol):
    def fit(self, course: Course) -> Fitted: ...
