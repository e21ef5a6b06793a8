"""Reads and writes the `model/` folder of a native model, without torch."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import safetensors
import safetensors.numpy

from mtgraph.errors import DataError
from mtgraph.models.architecture import Architecture, Weights
from mtgraph.models.formats import description, memory_file, shortlist
from mtgraph.models.formats.description import Description, Masking
from mtgraph.models.formats.int8_weights import Quantization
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
    # With this, `weights` are the dequantised ones. It is dropped when they are replaced.
    quantization: Quantization | None = None
    follows_terms: bool = False
    memory: dict[str, str] = field(default_factory=dict)  # masked sentences, and their translations

    def __post_init__(self) -> None:
        if self.quantization and not self.quantization.describes(self.weights):
            object.__setattr__(self, "quantization", None)

    @property
    def described(self) -> Description:
        is_quantized = self.quantization is not None
        is_student = is_quantized or self.architecture.decoder == "ssru"
        version = description.STUDENT_FORMAT if is_student else description.FORMAT
        version = description.TERMS_FORMAT if self.follows_terms else version
        return Description(
            self.src,
            self.trg,
            description.MEMORY_FORMAT if self.memory else version,
            "native",
            self.architecture,
            masking=self.masking,
            quantized=is_quantized,
            follows_terms=self.follows_terms,
            has_memory=bool(self.memory),
        )

    def save(self, folder: Path) -> None:
        folder.mkdir()
        self.described.write(folder)
        arrays = self.weights
        if self.quantization:
            arrays = self.quantization.packed(self.weights)
            self.quantization.shortlist.save(folder / shortlist.FILE_NAME)
        (folder / WEIGHTS).write_bytes(safetensors.numpy.save(arrays))
        self.vocabularies.save(folder)
        if self.memory:
            (folder / memory_file.FILE_NAME).write_bytes(memory_file.packed(self.memory))

    @classmethod
    def load(cls, folder: Path) -> Self:
        described, quantization, memory = description.read(folder), None, {}
        if not (shape := described.architecture):
            raise DataError("this is a Hugging Face model: write hf: before its address")
        try:
            weights = safetensors.numpy.load_file(folder / WEIGHTS)
            pieces = Vocabularies.load(folder)
            if described.quantized:
                listed = shortlist.Shortlist.load(folder / shortlist.FILE_NAME)
                listed.check_sizes(len(pieces.src), len(pieces.trg))
                quantization, weights = Quantization.unpacked(weights, listed)
            if described.has_memory:
                memory = memory_file.unpacked((folder / memory_file.FILE_NAME).read_bytes())
        except (OSError, RuntimeError, KeyError, ValueError, safetensors.SafetensorError) as error:
            raise DataError(f"{folder}: the model is damaged: {error}") from None
        own = described.masking, quantization, described.follows_terms, memory
        return cls(described.src, described.trg, shape, weights, pieces, *own)
