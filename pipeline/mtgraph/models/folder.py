"""The `model/` folder: weights, vocabulary and description. Reading it needs no torch."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec
import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from mtgraph.config.settings.base import LanguagePair
from mtgraph.errors import DataError, UsageError
from mtgraph.models.architecture import Architecture
from mtgraph.models.vocabulary import Vocabularies

FORMAT = 1
_DESCRIPTION = "model.json"
_WEIGHTS = "model.safetensors"

Weights = dict[str, NDArray[np.float32]]


class _Versioned(msgspec.Struct):
    format: int


class _Description(LanguagePair, frozen=True):
    format: int
    architecture: Architecture


@dataclass(frozen=True)
class StoredModel:
    src: str
    trg: str
    architecture: Architecture
    weights: Weights  # named as in `Transformer.state_dict`
    vocabularies: Vocabularies

    def save(self, folder: Path) -> None:
        folder.mkdir()
        description = _Description(self.src, self.trg, FORMAT, self.architecture)
        text = msgspec.json.format(msgspec.json.encode(description))
        (folder / _DESCRIPTION).write_bytes(text + b"\n")
        (folder / _WEIGHTS).write_bytes(safetensors.numpy.save(self.weights))
        self.vocabularies.save(folder)

    @classmethod
    def load(cls, folder: Path) -> Self:
        if not (folder / _DESCRIPTION).is_file():
            inner = folder / "model"
            hint = f"; did you mean {inner}?" if (inner / _DESCRIPTION).is_file() else ""
            raise UsageError(f"{folder} is not a model folder: it has no {_DESCRIPTION}{hint}")
        try:
            text = (folder / _DESCRIPTION).read_bytes()
            if (version := msgspec.json.decode(text, type=_Versioned).format) > FORMAT:
                raise DataError(f"{folder} has model format {version}; upgrade mtgraph to read it")
            description = msgspec.json.decode(text, type=_Description)
            weights = safetensors.numpy.load_file(folder / _WEIGHTS)
            pieces = Vocabularies.load(folder)
        except (OSError, RuntimeError, msgspec.DecodeError, safetensors.SafetensorError) as error:
            raise DataError(f"{folder}: the model is damaged: {error}") from None
        return cls(description.src, description.trg, description.architecture, weights, pieces)
