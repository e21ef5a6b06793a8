"""A corpus as a stream of polars frames with the columns `src` and `trg`."""

from collections.abc import Iterable, Iterator

import polars as pl

from mtgraph.corpus.segments import Corpus, Pair, batched, read_segments, segment_writer

SIDES = ("src", "trg")
_SCHEMA = dict.fromkeys(SIDES, pl.String)


def frame_of(pairs: Iterable[Pair]) -> pl.DataFrame:
    return pl.DataFrame(list(pairs), schema=_SCHEMA, orient="row")


def read_frames(corpus: Corpus) -> Iterator[pl.DataFrame]:
    sources, targets = batched(read_segments(corpus.src)), batched(read_segments(corpus.trg))
    for src, trg in zip(sources, targets, strict=True):
        yield pl.DataFrame([src, trg], schema=_SCHEMA, orient="col")


def write_frames(corpus: Corpus, frames: Iterable[pl.DataFrame]) -> int:
    """Returns the number of pairs."""
    written = 0
    with segment_writer(corpus.src) as write_src, segment_writer(corpus.trg) as write_trg:
        for frame in frames:
            write_src(frame["src"].to_list())
            write_trg(frame["trg"].to_list())
            written += frame.height
    return written
