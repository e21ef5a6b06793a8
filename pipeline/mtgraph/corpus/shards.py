"""Deals a text out to shards in blocks of lines, and puts their results back in order.

A block is the same whatever the number of shards, so work that is done block by block is too.
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence

from mtgraph.config.settings.translate import Shard
from mtgraph.corpus.segments import batched

BLOCK_LINES = 500


def blocks_of(lines: Iterable[str], shard: Shard) -> Iterator[list[str]]:
    return itertools.islice(batched(lines, BLOCK_LINES), shard.number, None, shard.count)


def lines_in(shard: Shard, total: int) -> int:
    starts = range(shard.number * BLOCK_LINES, total, shard.count * BLOCK_LINES)
    return sum(min(BLOCK_LINES, total - start) for start in starts)


def joined(shards: Sequence[Iterable[str]]) -> Iterator[str]:
    rounds = itertools.zip_longest(*(batched(lines, BLOCK_LINES) for lines in shards), fillvalue=[])
    return (line for blocks in rounds for block in blocks for line in block)
