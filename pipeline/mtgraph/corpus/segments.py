"""The form in which steps pass text on: zstd, UTF-8, LF, one segment per line."""

import contextlib
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Self, TypeVar, cast

import zstandard

from mtgraph.config.settings.base import LanguagePair

Pair = tuple[str, str]
T = TypeVar("T")

TEXT = "text.zst"  # of a step that reads or writes one language
BATCH_SIZE = 20_000
_LEVEL = 1  # a seventh larger than at the usual 3, and a third faster
_CHUNK_BYTES = 1 << 20


def batched(items: Iterable[T], size: int = BATCH_SIZE) -> Iterator[list[T]]:
    iterator = iter(items)
    return iter(lambda: list(itertools.islice(iterator, size)), [])


def read_segments(path: Path) -> Iterator[str]:
    return itertools.chain.from_iterable(
        block.decode().split("\n") for block in _blocks_of_lines(path)
    )


def count_segments(path: Path) -> int:
    return sum(block.count(b"\n") + 1 for block in _blocks_of_lines(path))


def _blocks_of_lines(path: Path) -> Iterator[bytes]:
    with zstandard.open(path, "rb") as file:
        pending = b""
        while chunk := file.read(_CHUNK_BYTES):
            block, newline, pending = (pending + chunk).rpartition(b"\n")
            if newline:
                yield block


def compressing(path: Path) -> BinaryIO:
    # Threaded zstd writes the same bytes on any number of threads, unlike unthreaded zstd.
    compressor = zstandard.ZstdCompressor(level=_LEVEL, threads=1)
    return cast(BinaryIO, zstandard.open(path, "wb", cctx=compressor))


@contextlib.contextmanager
def segment_writer(path: Path) -> Iterator[Callable[[Sequence[str]], None]]:
    with compressing(path) as file:

        def write(segments: Sequence[str]) -> None:
            data = "\n".join([*segments, ""]).encode()
            if data.count(b"\n") != len(segments):
                raise ValueError(f"a segment for {path.name} holds a line end")
            file.write(data)

        yield write


def write_segments(path: Path, segments: Iterable[str]) -> int:
    """Return their number."""
    written = 0
    with segment_writer(path) as write:
        for batch in batched(segments):
            write(batch)
            written += len(batch)
    return written


@dataclass(frozen=True)
class Corpus:
    """Two files of segments, line for line."""

    src: Path
    trg: Path

    @classmethod
    def at(cls, folder: Path, languages: LanguagePair, name: str = "corpus") -> Self:
        return cls(folder / f"{name}.{languages.src}.zst", folder / f"{name}.{languages.trg}.zst")

    def __iter__(self) -> Iterator[Pair]:
        return zip(read_segments(self.src), read_segments(self.trg), strict=True)

    def count(self) -> int:
        return count_segments(self.src)

    def write(self, pairs: Iterable[Pair]) -> int:
        """Returns the number of pairs."""
        written = 0
        with segment_writer(self.src) as write_src, segment_writer(self.trg) as write_trg:
            for batch in batched(pairs):
                write_src([src for src, _ in batch])
                write_trg([trg for _, trg in batch])
                written += len(batch)
        return written
