"""Bicleaner AI: a transformer that was fine-tuned to tell translations from noise."""

from collections.abc import Iterable, Iterator

import polars as pl

from mtgraph.filters.scorers.base import ScorerContext
from mtgraph.filters.scorers.direction import columns_for
from mtgraph.tools import weights

_METADATA = "metadata.yaml"
_BATCH_ON_A_CPU = 32  # pairs; Bicleaner AI's default
_BATCH_ON_A_GPU = 256


def score(context: ScorerContext, frames: Iterable[pl.DataFrame]) -> Iterator[list[float]]:
    columns = columns_for(context.folder / _METADATA, context.languages)
    model = {"folder": context.folder, **options_for(context.gpus)}
    with context.tool.session() as call:
        weights.refuse_missing(call("missing_weights", **model))
        for pairs in frames:
            rows = pairs.select(columns).rows()
            yield call("score", pairs=rows, **model)


def options_for(gpus: int) -> dict[str, object]:
    """Returns the driver's options. Half precision is fast on a GPU, and slow on a CPU."""
    batch_size = _BATCH_ON_A_GPU if gpus else _BATCH_ON_A_CPU
    return {"needs_gpu": bool(gpus), "half_precision": bool(gpus), "batch_size": batch_size}
