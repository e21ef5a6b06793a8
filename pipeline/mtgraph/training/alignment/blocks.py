"""Aligns a tokenised corpus block by block, so that memory does not grow with the corpus.

An aligner learns from each block alone. The blocks depend on the corpus, and not on the threads.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np

from mtgraph.corpus.segments import batched
from mtgraph.models.tokenizers.vocabulary import Vocabularies
from mtgraph.training.alignment import symmetrization
from mtgraph.training.alignment.base import Aligner, AlignerTools, Indices
from mtgraph.training.alignment.words import WordSplitter
from mtgraph.training.data.tokens import Segments, TokenizedCorpus

# A pair has a cell for each source piece and target piece. A block has about this many at most.
BLOCK_CELLS = 100_000_000
_LEAST_CELLS = 100  # that a pair counts for, since short pairs need memory for other things
_MOST_THREADS = 4  # Each holds a block, for which the built-in aligner needs up to about 1.5 GB.
_PAIRS_AT_ONCE = 1_000_000


def aligned_blocks(
    corpus: TokenizedCorpus,
    vocabularies: Vocabularies,
    aligner: Aligner,
    tools: AlignerTools,
    threads: int,
) -> Iterator[Segments]:
    """Yield the links of each block in turn: the source position of each target piece."""
    splitters = WordSplitter(vocabularies.src), WordSplitter(vocabularies.trg)

    def align(block: tuple[int, int]) -> Segments:
        pieces = corpus.stretch(*block)
        numbers: dict[str, int] = {}
        source, target = (s.split(side, numbers) for s, side in zip(splitters, pieces, strict=True))
        links = aligner.align(source.segments, target.segments, tools)
        spans = symmetrization.source_spans(links, source.segments, target.segments)
        return symmetrization.piece_links(spans, (source, target), pieces)

    threads = min(threads, _MOST_THREADS)
    with ThreadPoolExecutor(threads) as pool:
        for blocks in batched(pairwise(_block_bounds(corpus)), threads):
            yield from pool.map(align, blocks)


def _block_bounds(corpus: TokenizedCorpus) -> list[int]:
    """Cut the corpus into blocks of equal work, so that the last is not too small to learn from."""
    total = sum(int(cells.sum()) for _, cells in _cells(corpus))
    size = -(-total // -(-total // BLOCK_CELLS))
    bounds, before = {0, len(corpus)}, 0
    for rows, cells in _cells(corpus):
        ends = before + cells.cumsum()
        bounds.update((rows[ends // size > (ends - cells) // size] + 1).tolist())
        before = int(ends[-1])
    return sorted(bounds)


def _cells(corpus: TokenizedCorpus) -> Iterator[tuple[Indices, Indices]]:
    for start in range(0, len(corpus), _PAIRS_AT_ONCE):
        rows = np.arange(start, min(start + _PAIRS_AT_ONCE, len(corpus)))
        yield rows, np.maximum(corpus.lengths(rows).prod(axis=0), _LEAST_CELLS)
