"""What every engine of supervised training offers. Each is a module with a function `fit`."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import msgspec

from mtgraph.config.settings.train import Recipe, Settings
from mtgraph.corpus.segments import Corpus
from mtgraph.errors import DataError
from mtgraph.events import Events
from mtgraph.models.formats.folder import StoredModel
from mtgraph.models.tokenizers.base import Tokenizers
from mtgraph.models.tokenizers.vocabulary import Vocabularies
from mtgraph.models.transformer.architecture import Architecture
from mtgraph.tools.tool import Tool
from mtgraph.training.data.material import Material
from mtgraph.training.data.tokens import TokenizedCorpus, tokenize

_UNKNOWN_SHARE_WORTH_A_WARNING = 0.005


@dataclass(frozen=True)
class Course:
    """What is to be learned, how, and with what."""

    settings: Settings
    recipe: Recipe
    train: Material
    validation: Corpus
    start: Path  # a pretrained model, or only a vocabulary
    # If the engine runs torch. Not their module, since a course is pickled for the ranks.
    load: Any  # a `network.Loader`
    load_tokenizers: Any
    output: Path  # the model folder to write
    threads: int
    gpus: int
    scratch: Path
    checkpoint: Path
    tool: Tool
    events: Events
    processes: int = 1  # that train together, where there is no GPU
    loader_workers: int | None = None  # for each of them; none leaves it to the device

    def native_start(self) -> StoredModel:
        """It has no weights, unless it is pretrained."""
        if not self.recipe.shape:
            return StoredModel.load(self.start)
        pieces = Vocabularies.load(self.start)
        shape = Architecture(
            vocabulary=len(pieces.trg),
            source_vocabulary=len(pieces.src) if pieces.are_split else None,
            **msgspec.structs.asdict(self.recipe.shape),
        )
        return StoredModel(self.settings.src, self.settings.trg, shape, {}, pieces)

    def tokenized(self, tokenizers: Tokenizers) -> tuple[TokenizedCorpus, TokenizedCorpus]:
        """The training and validation sets."""
        limit, sets = self.recipe.max_tokens, []
        for role, material in (("training", self.train), ("validation", Material(self.validation))):
            sets.append(tokenize(material, tokenizers, limit, self.scratch / role))
            if not len(sets[-1]):
                raise DataError(f"every {role} pair is over teacher.max-tokens, {limit}")
        share = sets[0].unknown / sum(part.target_tokens for part in sets[0].parts)
        if share > _UNKNOWN_SHARE_WORTH_A_WARNING:
            self.events.warning(
                f"the model's vocabulary cannot spell {share:.1%} of the target tokens; "
                "start from a model that knows this script"
            )
        return sets[0], sets[1]


@dataclass(frozen=True)
class Fitted:
    parameters: int
    pairs: int  # in an epoch
    too_long: int  # pairs that were left out
    epochs: int  # that were begun
    updates: int
    ended_by: str
    best: Mapping[str, float]  # the validation scores of the model that was kept
    curve: list[dict[str, float]]


class Engine(Protocol):
    def fit(self, course: Course) -> Fitted: ...
