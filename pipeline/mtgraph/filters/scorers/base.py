"""The interface of pair scorers. Each is a module with `score`, and with `train` or `fetch`."""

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
class ScorerContext:
    languages: LanguagePair
    folder: Path  # holds all that `score` needs
    scratch: Path
    tool: Tool
    gpus: int
    events: Events


class Scorer(Protocol):
    def train(self, context: ScorerContext, pairs: pl.DataFrame, seed: int) -> None:
        """Learns from a sample of the clean pairs."""

    def fetch(self, context: ScorerContext, model: Path | Remote) -> dict[str, str]:
        """Fetches a ready-made model, and returns its checksums or revisions by address."""

    def score(
        self, context: ScorerContext, frames: Iterable[pl.DataFrame]
    ) -> Iterator[list[float]]:
        """Yields each frame's scores, from 0 for the worst pair to 1 for the best."""
