"""Extends a shortlist so that it never blocks what a translation has to copy from its source."""

import itertools
import re

from mtgraph.models.formats.shortlist import Shortlist
from mtgraph.models.tokenizers.slots import SLOTS
from mtgraph.models.tokenizers.vocabulary import EOS, UNK, Vocabularies

_BYTE = re.compile(r"<0x[0-9A-F]{2}>")


def with_copyable_pieces(shortlist: Shortlist, vocabularies: Vocabularies) -> Shortlist:
    """Allow each source piece to be copied, and some target pieces in every translation.

    The latter are listed under the source's `</s>`. Every sentence has it, so this holds in any
    engine that reads the shortlist.
    """
    sources, targets = vocabularies.src.pieces(), vocabularies.trg.pieces()
    shortlist.check_sizes(len(sources), len(targets))
    target_ids = {piece: id_ for id_, piece in enumerate(targets)}

    def copies(source: int) -> list[int]:
        if source == EOS:
            return _always_allowed(vocabularies, shortlist.first)
        if not vocabularies.are_split:
            return [source]
        # Another vocabulary cuts the same text in other places.
        piece = sources[source]
        parts = (piece[a:b] for a, b in itertools.combinations(range(len(piece) + 1), 2))
        return [target_ids[part] for part in parts if part in target_ids]

    rows = (shortlist.targets(source).tolist() + copies(source) for source in range(len(sources)))
    return Shortlist.of(rows, shortlist.first, shortlist.best)


def _always_allowed(vocabularies: Vocabularies, frequent: int) -> list[int]:
    """Return the slots, bytes, digits and punctuation, and the most frequent other pieces.

    SentencePiece numbers its pieces by falling frequency, but only after the slots and bytes.
    """
    letterless, words = [], []
    for id_, piece in enumerate(vocabularies.trg.pieces()):
        if id_ <= UNK or _BYTE.fullmatch(piece) or not any(map(str.isalpha, piece)):
            letterless.append(id_)
        else:
            words.append(id_)
    return [*letterless, *words[:frequent], *itertools.chain(*vocabularies.trg.encode(SLOTS))]
