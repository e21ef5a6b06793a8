"""Bicleaner's classifier, from a language pack: a ready-made one, or one trained here."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl

from mtgraph.errors import DataError
from mtgraph.filters.scorers.base import ScorerContext
from mtgraph.filters.scorers.direction import columns_for

_CLASSIFIER_PAIRS = 10_000  # the fewest that Bicleaner accepts
_FEWEST_DICTIONARY_PAIRS = 2000


def train(context: ScorerContext, pairs: pl.DataFrame, seed: int) -> None:
    rows = pairs.unique(maintain_order=True).sample(fraction=1, shuffle=True, seed=seed).rows()
    if len(rows) < (needed := _CLASSIFIER_PAIRS + _FEWEST_DICTIONARY_PAIRS):
        raise DataError(
            f"training Bicleaner takes {needed:,} distinct clean pairs, not {len(rows):,}; "
            "give it a language pack as `model`, or use the builtin scorer"
        )
    languages = [code.partition("_")[0] for code in (context.languages.src, context.languages.trg)]
    context.events.progress("training Bicleaner", 0)
    with context.tool.session() as call:
        call(
            "train",
            folder=context.folder,
            languages=languages,
            dictionary_pairs=rows[_CLASSIFIER_PAIRS:],
            classifier_pairs=rows[:_CLASSIFIER_PAIRS],
            seed=seed,
        )


def score(context: ScorerContext, frames: Iterable[pl.DataFrame]) -> Iterator[list[float]]:
    metadata = metadata_file(context.folder, "the scorer")
    columns = columns_for(metadata, context.languages)
    with context.tool.session() as call:
        for pairs in frames:
            yield call("score", metadata=metadata, pairs=pairs.select(columns).rows())


def metadata_file(folder: Path, name: str) -> Path:
    found = [path for path in folder.rglob("*.yaml") if b"classifier:" in path.read_bytes()]
    if len(found) != 1:
        raise DataError(f"{name} is not one language pack: {len(found)} files name a classifier")
    return found[0]
