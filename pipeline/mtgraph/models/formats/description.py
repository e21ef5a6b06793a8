"""Reads and writes `model.json`, which gives a model's family, languages and masking."""

from pathlib import Path
from typing import Literal

import msgspec

from mtgraph import versioned
from mtgraph.config.settings.base import LanguagePair, Record
from mtgraph.errors import DataError, UsageError
from mtgraph.models.architecture import Architecture

FORMAT = 2
# Of a model that is quantised or has an SSRU. Others keep the format that older releases read.
STUDENT_FORMAT = 3
TERMS_FORMAT = 4  # of a model that follows terms
MEMORY_FORMAT = 5  # of a model that has a memory
FILE_NAME = "model.json"

Family = Literal["native", "huggingface", "ensemble", "endpoint"]
# How text was masked in training: 1 by `inference.first_masking`, and 2 by `inference.masking`.
Masking = Literal[1, 2]
MASKING: Masking = 2  # of every model that is trained now


class Prompting(Record, frozen=True):
    """The text and tokens that tell a Hugging Face model which languages to translate."""

    prefix: str = ""  # text before each source
    source_token: str | None = None  # before that
    target_token: str | None = None  # the translation's first


class Description(LanguagePair, frozen=True, omit_defaults=True):
    format: int
    family: Family
    architecture: Architecture | None = None
    prompting: Prompting | None = None
    masking: Masking = 1  # format 1 does not name it
    quantized: bool = False
    follows_terms: bool = False  # that are written into its source, by `tokenizers.term_markers`
    has_memory: bool = False

    def write(self, folder: Path) -> None:
        (folder / FILE_NAME).unlink(missing_ok=True)  # a copy from the store is read-only
        (folder / FILE_NAME).write_bytes(msgspec.json.format(msgspec.json.encode(self)) + b"\n")


def read(folder: Path) -> Description:
    if not (folder / FILE_NAME).is_file():
        inner = folder / "model"
        hint = f"; did you mean {inner}?" if (inner / FILE_NAME).is_file() else ""
        raise UsageError(f"{folder} is not a model folder: it has no {FILE_NAME}{hint}")
    try:
        return versioned.decode(
            (folder / FILE_NAME).read_bytes(), Description, MEMORY_FORMAT, folder
        )
    except msgspec.DecodeError as error:
        raise DataError(f"{folder}: the model is damaged: {error}") from None


def record_training(folder: Path, learned_terms: bool = False) -> None:
    """State that a model was just trained, and so with today's masking, whatever it began as."""
    described = read(folder)
    msgspec.structs.replace(
        described,
        format=max(described.format, TERMS_FORMAT if learned_terms else FORMAT),
        masking=MASKING,
        follows_terms=described.follows_terms or learned_terms,
    ).write(folder)
