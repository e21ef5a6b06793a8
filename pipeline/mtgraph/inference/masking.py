"""Replaces what must be carried over by numbered slots, so that a model cannot misspell it.

Slots are numbered in the source's order. Numbers are not masked: a model should write them in the
target's notation, and inflect the words around them.
"""

from collections.abc import Iterable, Iterator

from mtgraph.corpus.segments import Pair
from mtgraph.models.tokenizers.slots import SLOTS, replaced
from mtgraph.text import messages
from mtgraph.text.protected import Protected as Protected
from mtgraph.text.protected import Role as Role
from mtgraph.text.protected import find as find
from mtgraph.text.protected import holds_positional as holds_positional


def mask(text: str) -> tuple[str, list[str]]:
    """Return the masked text and the text of each slot. What is beyond the last slot remains."""
    found = find(messages.read(text))[: len(SLOTS)]
    return _masked(text, zip(found, SLOTS, strict=False)), [part.text for part in found]


def mask_pairs(pairs: Iterable[Pair]) -> Iterator[Pair]:
    """Mask only what both sides have, so that a model learns to copy every slot."""
    for src, trg in pairs:
        ours = find(messages.read(src))
        theirs = find(messages.read(trg)) if ours else []
        in_source: list[tuple[Protected, str]] = []
        in_target: list[tuple[Protected, str]] = []
        for part in ours:
            if len(in_source) < len(SLOTS) and (equal := _equal_of(part, theirs)):
                slot = SLOTS[len(in_source)]
                in_source.append((part, slot))
                in_target.append((equal, slot))
                theirs.remove(equal)
        yield _masked(src, in_source), _masked(trg, in_target)


def _equal_of(part: Protected, others: list[Protected]) -> Protected | None:
    """Find the same text, or else the same tag, whose attributes may have been translated."""
    same_text = (other for other in others if other.text == part.text)
    same_tag = (other for other in others if part.tag and other.tag == part.tag)
    return next(same_text, None) or next(same_tag, None)


def _masked(text: str, slots: Iterable[tuple[Protected, str]]) -> str:
    return replaced(text, sorted((part.start, part.end, slot) for part, slot in slots))
