"""Cleans the blocks of a corpus in their order, on as many cores as it is worth."""

import functools
import itertools
import multiprocessing
import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar

from mtgraph.config.settings.clean import Settings
from mtgraph.corpus.frames import Block
from mtgraph.errors import MtgraphError
from mtgraph.filters.cleaner import Cleaned, Cleaner

B = TypeVar("B")
R = TypeVar("R")

_FEWEST_BLOCKS = 3  # below this, starting the processes costs more than they save


def clean_all(blocks: Iterator[Block], settings: Settings, cores: int) -> Iterator[Cleaned]:
    return in_order(functools.partial(_clean, settings), blocks, cores)


def in_order(clean: Callable[[B], R], blocks: Iterator[B], cores: int) -> Iterator[R]:
    first = list(itertools.islice(blocks, _FEWEST_BLOCKS))
    blocks = itertools.chain(first, blocks)
    if cores == 1 or len(first) < _FEWEST_BLOCKS:
        yield from map(clean, blocks)
        return

    # Processes, since language identification holds the GIL. Each is one core's worth.
    os.environ |= {"POLARS_MAX_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    under_way: deque[Future[R]] = deque()
    try:
        with ProcessPoolExecutor(cores, multiprocessing.get_context("spawn")) as pool:
            for block in blocks:
                under_way.append(pool.submit(clean, block))
                if len(under_way) > cores:
                    yield under_way.popleft().result()
            yield from (future.result() for future in under_way)
    except BrokenProcessPool:
        raise MtgraphError("a cleaning process died; did memory run out?") from None


def _clean(settings: Settings, block: Block) -> Cleaned:
    return _cleaner(settings).clean(block)


_cleaner = functools.cache(Cleaner)
