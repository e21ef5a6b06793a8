"""Bicleaner's classifier, from a language pack: a ready-made one, or one trained here."""

import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl

from mtgraph.config.settings.bicleaner_model import Remote
from mtgraph.errors import DataError
from mtgraph.filters.scorers.base import Bench
from mtgraph.filters.scorers.direction import columns_for
from mtgraph.tools import archives
from mtgraph.tools.download import download

_CLASSIFIER_PAIRS = 10_000  # the fewest that Bicleaner accepts
_FEWEST_DICTIONARY_PAIRS = 2000


def train(bench: Bench, pairs: pl.DataFrame, seed: int) -> None:
    rows = pairs.unique(maintain_order=True).sample(fraction=1, shuffle=True, seed=seed).rows()
    if len(rows) < (needed := _CLASSIFIER_PAIRS + _FEWEST_DICTIONARY_PAIRS):
        raise DataError(
            f"training Bicleaner takes {needed:,} distinct clean pairs, not {len(rows):,}; "
            "give it a language pack as `model`, or use the builtin scorer"
        )
    languages = [code.partition("_")[0] for code in (bench.languages.src, bench.languages.trg)]
    bench.events.progress("training Bicleaner", 0)
    with bench.tool.session() as call:
        call(
            "train",
            folder=bench.folder,
            languages=languages,
            dictionary_pairs=rows[_CLASSIFIER_PAIRS:],
            classifier_pairs=rows[:_CLASSIFIER_PAIRS],
            seed=seed,
        )


def fetch(bench: Bench, model: Path | Remote) -> dict[str, str]:
    if isinstance(model, Remote):
        name, record = str(model.address), {str(model.address): str(model.sha256)}
        pack = download(name, bench.scratch, bench.events, model.sha256)
    else:
        name, record, pack = str(model), {}, model
    if pack.is_dir():
        shutil.copytree(pack, bench.folder, dirs_exist_ok=True)
    else:
        archives.extract(pack, bench.folder, name)
    columns_for(_metadata(bench.folder, name), bench.languages)
    return record


def score(bench: Bench, frames: Iterable[pl.DataFrame]) -> Iterator[list[float]]:
    metadata = _metadata(bench.folder, "the scorer")
    columns = columns_for(metadata, bench.languages)
    with bench.tool.session() as call:
        for pairs in frames:
            yield call("score", metadata=metadata, pairs=pairs.select(columns).rows())


def _metadata(folder: Path, name: str) -> Path:
    found = [path for path in folder.rglob("*.yaml") if b"classifier:" in path.read_bytes()]
    if len(found) != 1:
        raise DataError(f"{name} is not one language pack: {len(found)} files name a classifier")
    return found[0]
