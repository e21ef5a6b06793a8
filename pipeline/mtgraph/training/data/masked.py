"""Masks training pairs, and keeps them raw as well for an engine that does not mask."""

import itertools
from collections.abc import Iterable, Iterator

from mtgraph.corpus.segments import Pair
from mtgraph.inference import masking


def masked_pairs(pairs: Iterable[Pair], raw: bool) -> Iterator[Pair]:
    """Yield each pair masked. With `raw`, a pair that masking changes follows as it was."""
    originals, to_mask = itertools.tee(pairs)
    for original, masked in zip(originals, masking.mask_pairs(to_mask), strict=True):
        yield masked
        if raw and masked != original:
            yield original
