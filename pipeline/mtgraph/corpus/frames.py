"""A corpus as a stream of polars frames with the columns `src` and `trg`."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import polars as pl
import zstandard

from mtgraph.corpus.segments import Corpus, Pair, compressing

SIDES = ("src", "trg")
_SCHEMA = dict.fromkeys(SIDES, pl.String)
_BLOCK_BYTES = 4 << 20


class Block(NamedTuple):
    """Pairs as undecoded bytes, which are cheap to read, write and send to another process."""

    src: bytes
    trg: bytes
    pairs: int

    def frame(self) -> pl.DataFrame:
        sides = {"src": self.src, "trg": self.trg}
        return pl.DataFrame({name: lines_of(text, self.pairs) for name, text in sides.items()})

    def cut(self, pairs: int) -> tuple["Block", "Block"]:
        """Return so many of the first pairs, and the rest."""
        src, trg = (len(side) - len(side.split(b"\n", pairs)[-1]) for side in (self.src, self.trg))
        rest = Block(self.src[src:], self.trg[trg:], self.pairs - pairs)
        return Block(self.src[:src], self.trg[:trg], pairs), rest


def lines_of(text: bytes, count: int) -> pl.Series:
    return pl.Series([text]).cast(pl.String).str.split("\n").explode().head(count)


def block_of(frame: pl.DataFrame) -> Block:
    joined = frame.select(pl.col(SIDES).str.join("\n").cast(pl.Binary)).row(0)
    src, trg = (side + b"\n" if frame.height else side for side in joined)
    if not src.count(b"\n") == trg.count(b"\n") == frame.height:
        raise ValueError("a segment holds a line end")
    return Block(src, trg, frame.height)


def frame_of(pairs: Iterable[Pair]) -> pl.DataFrame:
    return pl.DataFrame(list(pairs), schema=_SCHEMA, orient="row")


def read_blocks(corpus: Corpus) -> Iterator[Block]:
    """Yields blocks of a few megabytes each, however long the lines are."""
    with zstandard.open(corpus.src) as src, zstandard.open(corpus.trg) as trg:
        held = [b"", b""]
        while True:
            for index, file in enumerate((src, trg)):
                while len(held[index]) < _BLOCK_BYTES or b"\n" not in held[index]:
                    if not (more := file.read(_BLOCK_BYTES // 4)):
                        break
                    held[index] += more
            counts = [side.count(b"\n") for side in held]
            if not (pairs := min(counts)):
                break
            ends = [
                _end_of_line(side, count - pairs) for side, count in zip(held, counts, strict=True)
            ]
            yield Block(held[0][: ends[0]], held[1][: ends[1]], pairs)
            held = [side[end:] for side, end in zip(held, ends, strict=True)]
    if any(held):
        raise ValueError(f"{corpus.src} and {corpus.trg} differ in length")


def _end_of_line(data: bytes, lines_after: int) -> int:
    end = data.rindex(b"\n")
    for _ in range(lines_after):
        end = data.rindex(b"\n", 0, end)
    return end + 1


def write_blocks(corpus: Corpus, blocks: Iterable[Block]) -> int:
    """Returns the number of pairs."""
    written = 0
    with compressing(corpus.src) as src, compressing(corpus.trg) as trg:
        for block in blocks:
            src.write(block.src)
            trg.write(block.trg)
            written += block.pairs
    return written


def by_set(blocks: Iterable[Block], sizes: Iterable[int]) -> Iterator[tuple[int, Block]]:
    """Cut the blocks where one set ends and the next begins. Yield each with its set's number."""
    blocks, block = iter(blocks), Block(b"", b"", 0)
    for number, size in enumerate(sizes):
        while size:
            block = block if block.pairs else next(blocks)
            own, block = block.cut(size) if size < block.pairs else (block, Block(b"", b"", 0))
            size -= own.pairs
            yield number, own


def sampled(
    frames: Iterable[pl.DataFrame], total: int, size: int, seed: int
) -> Iterator[pl.DataFrame]:
    """Yield a sample of `size` of the `total` rows, in their order. Each frame gives its share."""
    if total <= size:
        yield from frames
        return
    import numpy as np  # Most steps that read frames start faster without it.

    generator, seen = np.random.default_rng(seed), 0
    for frame in frames:
        count = size * (seen + frame.height) // total - size * seen // total
        seen += frame.height
        yield frame[np.sort(generator.choice(frame.height, count, replace=False))]


def sample_of(corpora: Sequence[Corpus], size: int, seed: int) -> Iterator[pl.DataFrame]:
    """Yield a sample that can be kept. It is copied, or each row would hold on to its block."""
    frames = itertools.chain.from_iterable(map(read_frames, corpora))
    drawn = sampled(frames, sum(corpus.count() for corpus in corpora), size, seed)
    return (block_of(frame).frame() for frame in drawn if frame.height)


def sampled_pairs(corpus: Corpus, size: int, seed: int) -> list[Pair]:
    frames = sample_of([corpus], size, seed)
    return [(src, trg) for frame in frames for src, trg in frame.iter_rows()]


def read_frames(corpus: Corpus) -> Iterator[pl.DataFrame]:
    return map(Block.frame, read_blocks(corpus))


def write_frames(corpus: Corpus, frames: Iterable[pl.DataFrame]) -> int:
    return write_blocks(corpus, map(block_of, frames))
