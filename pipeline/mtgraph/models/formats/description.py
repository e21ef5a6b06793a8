"""Reads and writes `model.json`, which gives the family and the languages of a model."""

from pathlib import Path
from typing import Literal

import msgspec

from mtgraph import versioned
from mtgraph.config.settings.base import LanguagePair, Record
from mtgraph.errors import DataError, UsageError
from mtgraph.models.architecture import Architecture

FORMAT = 1
FILE_NAME = "model.json"

Family = Literal["native", "huggingface"]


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

    def write(self, folder: Path) -> None:
        (folder / FILE_NAME).write_bytes(msgspec.json.format(msgspec.json.encode(self)) + b"\n")


def read(folder: Path) -> Description:
    if not (folder / FILE_NAME).is_file():
        inner = folder / "model"
        hint = f"; did you mean {inner}?" if (inner / FILE_NAME).is_file() else ""
        raise UsageError(f"{folder} is not a model folder: it has no {FILE_NAME}{hint}")
    try:
        return versioned.decode((folder / FILE_NAME).read_bytes(), Description, FORMAT, folder)
    except msgspec.DecodeError as error:
        raise DataError(f"{folder}: the model is damaged: {error}") from None
