"""What the scorers of pairs offer. Each is a module with `score`, and with `train` or `fetch`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import polars as pl

from mtgraph.config.settings.base import LanguagePair
from mtgraph.config.settings.bicleaner_model import Remote
from mtgraph.events import Events
from mtgraph.tools.tool import Tool


@dataclass(frozen=True)
class Bench:
    """What a scorer works with."""

    languages: LanguagePair
    folder: Path  # holds all that `score` needs
    scratch: Path
    tool: Tool
    gpus: int
    events: Events


class Scorer(Protocol):
    def train(self, bench: Bench, pairs: pl.DataFrame, seed: int) -> None:
        """Learn from a sample of the clean pairs."""

    def fetch(self, bench: Bench, model: Path | Remote) -> dict[str, str]:
        """Take a ready-made model. Returns what identifies it, for the record."""

    def score(self, bench: Bench, frames: Iterable[pl.DataFrame]) -> Iterator[list[float]]:
        """For each frame, how good each pair is: from 0 to 1."""
