"""Reads and writes the `model/` folder of a native model, without torch."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import safetensors
import safetensors.numpy

from mtgraph.errors import DataError
from mtgraph.models.architecture import Architecture, Weights
from mtgraph.models.formats import description
from mtgraph.models.formats.description import Description, Masking
from mtgraph.models.tokenizers.vocabulary import Vocabularies

WEIGHTS = "model.safetensors"


@dataclass(frozen=True)
class StoredModel:
    src: str
    trg: str
    architecture: Architecture
    weights: Weights  # named as in `Transformer.state_dict`
    vocabularies: Vocabularies
    masking: Masking = description.MASKING

    @property
    def described(self) -> Description:
        return Description(
            self.src,
            self.trg,
            description.FORMAT,
            "native",
            self.architecture,
            masking=self.masking,
        )

    def save(self, folder: Path) -> None:
        folder.mkdir()
        self.described.write(folder)
        (folder / WEIGHTS).write_bytes(safetensors.numpy.save(self.weights))
        self.vocabularies.save(folder)

    @classmethod
    def load(cls, folder: Path) -> Self:
        described = description.read(folder)
        if not described.architecture:
            raise DataError("this is a Hugging Face model: write hf: before its address")
        try:
            weights = safetensors.numpy.load_file(folder / WEIGHTS)
            pieces = Vocabularies.load(folder)
        except (OSError, RuntimeError, safetensors.SafetensorError) as error:
            raise DataError(f"{folder}: the model is damaged: {error}") from None
        return cls(
            described.src, described.trg, described.architecture, weights, pieces, described.masking
        )
