"""What every scorer of pairs offers. Each is a module with these two functions."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Protocol

import polars as pl

from mtgraph.events import Events


class Scorer(Protocol):
    def train(self, pairs: pl.DataFrame, folder: Path, seed: int, events: Events) -> None:
        """Learn from a sample of the clean pairs, and leave in `folder` what `score` needs."""

    def score(self, folder: Path, frames: Iterable[pl.DataFrame]) -> Iterator[list[float]]:
        """For each frame, how likely each pair is to be a translation: from 0 to 1."""
