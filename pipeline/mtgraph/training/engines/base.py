"""An engine of supervised training is a module with a function `fit`."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import msgspec

from mtgraph.config.settings.train import Recipe, Settings
from mtgraph.events import Events
from mtgraph.models.architecture import Architecture
from mtgraph.models.formats.native_folder import StoredModel
from mtgraph.models.tokenizers.vocabulary import Vocabularies
from mtgraph.tools.tool import Tool
from mtgraph.training.data.alignments import Alignments
from mtgraph.training.data.tokens import TokenizedData


@dataclass(frozen=True)
class TrainingJob:
    """The data, recipe, folders and hardware of one supervised training run."""

    settings: Settings
    recipe: Recipe
    data: TokenizedData
    start: Path  # a pretrained model, or only a vocabulary
    load: Any  # `load` of a module in `models.networks`; a module itself cannot be pickled
    output: Path  # the model folder to write
    threads: int
    gpus: int
    scratch: Path
    checkpoint: Path
    tool: Tool
    events: Events
    processes: int = 1  # that train together, where there is no GPU
    loader_workers: int | None = None  # for each of them; none leaves it to the device
    alignments: Alignments | None = None  # of the training set, if the recipe is guided by them

    def native_start(self) -> StoredModel:
        """Return the native model to start from. It has weights only if it is pretrained."""
        if not self.recipe.shape:
            return StoredModel.load(self.start)
        pieces = Vocabularies.load(self.start)
        shape = Architecture(
            vocabulary=len(pieces.trg),
            source_vocabulary=len(pieces.src) if pieces.are_split else None,
            **msgspec.structs.asdict(self.recipe.shape),
        )
        return StoredModel(self.settings.src, self.settings.trg, shape, {}, pieces)


@dataclass(frozen=True)
class TrainingResult:
    parameters: int
    pairs: int  # in an epoch
    too_long: int  # pairs that were left out
    epochs: int  # that were begun
    updates: int
    ended_by: str
    best: Mapping[str, float]  # the validation scores of the model that was kept
    curve: list[dict[str, float]]


class Engine(Protocol):
    def fit(self, job: TrainingJob) -> TrainingResult: ...
