"""A config that has passed the schema."""

from collections.abc import Hashable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import msgspec
import voluptuous as vol

from mtgraph.config import mozilla
from mtgraph.config.reading.document import Document, KeyPath
from mtgraph.config.schema.declaration import validator_of
from mtgraph.config.sections.root import Sections
from mtgraph.text import languages


@dataclass(frozen=True, eq=False)
class Config:
    document: Document  # as written
    base: Path  # where relative paths start
    sections: Sections
    values: dict[str, Any]  # the same as plain data, for records and comparisons
    notes: list[str]  # for `check` and `run` to print
    first_direction: "Config | None" = None  # if this one was made from it, for `both-directions`

    @classmethod
    def of(cls, written: Document, base: Path) -> Self:
        """Validate each key by itself, and fill in the defaults."""
        try:
            values = vol.Schema(validator_of(Sections))(mozilla.translated(written.data))
        except vol.MultipleInvalid as invalid:
            raise written.errors([(_plain(e.path), e.msg) for e in invalid.errors]) from None
        _keep_named_script(written.data["experiment"], values["experiment"])
        sections = msgspec.convert(values, Sections)
        return cls(written, base, sections, values, mozilla.notes(written.data))

    @property
    def name(self) -> str:
        experiment = self.sections.experiment
        return experiment.name or f"{experiment.src}-{experiment.trg}"

    @property
    def start_stage(self) -> str:
        return self.sections.start_stage or self.sections.start_task_prefix or ""


def _keep_named_script(written: dict[str, Any], experiment: dict[str, Any]) -> None:
    """The canonical code of `sr-Cyrl` is `sr`, so the script lives on as a rule of cleaning."""
    is_named = any(languages.narrows_to_one_script(written[side]) for side in ("src", "trg"))
    if is_named and experiment["clean"].get("one-script") is None:
        experiment["clean"] = experiment["clean"] | {"one-script": True}


def _plain(path: list[Hashable]) -> KeyPath:
    return tuple(str(part) if isinstance(part, vol.Marker) else part for part in path)
