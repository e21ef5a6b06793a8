"""Parquet, with its text in columns or in the fields of a struct."""

from collections.abc import Iterator

import polars as pl

from mtgraph.corpus import compression
from mtgraph.corpus.formats import records
from mtgraph.corpus.formats.base import Source
from mtgraph.corpus.segments import BATCH_SIZE, Pair
from mtgraph.errors import DataError


def read(source: Source) -> Iterator[Pair]:
    path, where = compression.uncompressed(source.path, source.scratch), str(source.path)
    try:
        batches = pl.scan_parquet(path, glob=False).collect_batches(chunk_size=BATCH_SIZE)
        rows = enumerate((row for batch in batches for row in batch.iter_rows(named=True)), 1)
        yield from records.pairs(
            rows,
            source.languages,
            source.reading.columns,
            where,
            source.stats,
            source.text_language,
        )
    except pl.exceptions.PolarsError as error:
        raise DataError(f"{where}: not Parquet, or damaged: {str(error).splitlines()[0]}") from None
