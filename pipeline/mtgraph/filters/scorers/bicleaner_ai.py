"""Bicleaner AI: a transformer that was fine-tuned to tell translations from noise."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl

from mtgraph.config.settings.bicleaner_model import Remote
from mtgraph.errors import DataError
from mtgraph.filters.scorers import hub_model
from mtgraph.filters.scorers.base import Bench
from mtgraph.filters.scorers.direction import columns_for

_METADATA = "metadata.yaml"


def fetch(bench: Bench, model: Path | Remote) -> dict[str, str]:
    record = hub_model.take(model, bench.folder, leave_out=[])
    if not (bench.folder / _METADATA).exists():
        raise DataError(f"not a Bicleaner AI model: it has no {_METADATA}")
    columns_for(bench.folder / _METADATA, bench.languages)
    return record


def score(bench: Bench, frames: Iterable[pl.DataFrame]) -> Iterator[list[float]]:
    columns = columns_for(bench.folder / _METADATA, bench.languages)
    with bench.tool.session() as call:
        for pairs in frames:
            rows = pairs.select(columns).rows()
            yield call("score", folder=bench.folder, gpus=bench.gpus, pairs=rows)
