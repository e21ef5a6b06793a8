"""Chooses the target pieces that a decoder considers for each source piece."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from mtgraph.models.copyable import with_copyable_pieces
from mtgraph.models.formats.shortlist import Shortlist
from mtgraph.models.tokenizers.vocabulary import EOS, Vocabularies
from mtgraph.training.data.alignments import UNALIGNED, Alignments
from mtgraph.training.data.tokens import TokenizedCorpus

BEST = 50  # translations of each source piece
FIRST = 50  # Target ids below this are always allowed. Both numbers are in Mozilla's file names.
_ALWAYS_ALLOWED = 200  # pieces that are often unaligned, or linked to what does not list them
_PAIRS_AT_ONCE = 100_000
_MOST_ENTRIES = 20_000_000  # Beyond this, each source piece keeps only its commonest translations.


def build(corpus: TokenizedCorpus, alignments: Alignments, pieces: Vocabularies) -> Shortlist:
    """Return for each source piece its commonest translations, and the pieces that copy it.

    The lowest ids are slots and bytes, rather than common pieces as in Marian's vocabularies. So
    the end-of-sentence token, which every source has, lists the pieces that the others miss most.
    """
    shape = len(pieces.src), len(pieces.trg)
    counts = sparse.csr_array(shape, dtype=np.int64)
    for sources, targets in _linked_pieces(corpus, alignments):
        counts += sparse.csr_array((np.ones(len(sources), np.int64), (sources, targets)), shape)
        if counts.nnz > _MOST_ENTRIES:
            counts = _commonest(counts, max(BEST, _MOST_ENTRIES // 2 // shape[0]))
    best = _commonest(counts, BEST)
    lists = [ids.tolist() for ids in np.split(best.indices, best.indptr[1:-1])]
    missed = counts.sum(axis=0) - best.sum(axis=0) + best[[EOS]].sum(axis=0)
    missed[:FIRST] = 0
    commonest = np.argsort(-missed, kind="stable")[:_ALWAYS_ALLOWED]
    lists[EOS] = commonest[missed[commonest] > 0].tolist()
    return with_copyable_pieces(Shortlist.of(lists, FIRST, BEST), pieces)


def measure(shortlist: Shortlist, corpus: TokenizedCorpus) -> tuple[float, float]:
    """Return the share of target pieces that their sentence's list allows, and its mean size."""
    covered = tokens = allowed = 0
    for source, target in map(corpus.pair, range(len(corpus))):
        lists = map(shortlist.targets, set(source.tolist()))
        ids = np.unique(np.concatenate([np.arange(shortlist.first), *lists]))
        covered += int(np.isin(target, ids).sum())
        tokens += len(target)
        allowed += len(ids)
    return covered / tokens, allowed / len(corpus)


def _linked_pieces(
    corpus: TokenizedCorpus, alignments: Alignments
) -> Iterator[tuple[NDArray[np.int32], NDArray[np.int32]]]:
    """Yield the source id and the target id of links. An unaligned piece is linked to the end."""
    for start in range(0, len(corpus), _PAIRS_AT_ONCE):
        end = min(start + _PAIRS_AT_ONCE, len(corpus))
        (source, target), links = corpus.stretch(start, end), alignments.stretch(start, end)
        linked = source.ids[target.spread(source.starts) + links]
        yield np.where(links == UNALIGNED, EOS, linked), target.ids


def _commonest(counts: sparse.csr_array, most: int) -> sparse.csr_array:
    """Keep the highest counts of each row. Among equals, the lower id is the commoner piece."""
    entries = counts.tocoo()
    order = np.lexsort((entries.col, -entries.data, entries.row))
    kept = order[np.arange(len(order)) - counts.indptr[entries.row[order]] < most]
    return sparse.csr_array(
        (entries.data[kept], (entries.row[kept], entries.col[kept])), counts.shape
    )
