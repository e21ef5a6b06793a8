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
            (folder / FILE_NAME).read_bytes(), Description, STUDENT_FORMAT, folder
        )
    except msgspec.DecodeError as error:
        raise DataError(f"{folder}: the model is damaged: {error}") from None


def record_masking(folder: Path) -> None:
    """State that a model was just trained, and so with today's masking, whatever it began as."""
    described = read(folder)
    version = max(described.format, FORMAT)
    msgspec.structs.replace(described, format=version, masking=MASKING).write(folder)
