"""A model never sees a placeholder, only a numbered slot: so it cannot misspell one.

The source's placeholders are numbered in their order. The target's get the numbers of their
equals. After translating, each slot is filled in again, exactly once.
"""

import re
from collections.abc import Iterable, Iterator

from mtgraph.corpus.segments import Pair
from mtgraph.models.tokenizers.slots import SLOTS
from mtgraph.text import placeholders

_SLOT = re.compile(f"[{SLOTS[0]}-{SLOTS[-1]}]")


def mask(text: str) -> tuple[str, list[str]]:
    """Also returns what each slot stands for. Those beyond the last slot stay as they are."""
    found = placeholders.find(text)[: len(SLOTS)]
    return _replaced(text, zip(found, SLOTS, strict=False)), [match[0] for match in found]


def mask_pairs(pairs: Iterable[Pair]) -> Iterator[Pair]:
    for src, trg in pairs:
        masked, originals = mask(src)
        free = dict(zip(SLOTS, originals, strict=False))
        replacements = []
        for match in placeholders.find(trg) if originals else []:
            if slot := next((slot for slot, text in free.items() if text == match[0]), None):
                replacements.append((match, slot))
                del free[slot]
        yield masked, _replaced(trg, replacements)


def maskable_parts(text: str) -> list[str]:
    """The text, cut so that no part has more placeholders than there are slots."""
    cuts = [match.start() for match in placeholders.find(text)[len(SLOTS) :: len(SLOTS)]]
    return [text[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]


def unmask(translation: str, source: str, originals: list[str]) -> str:
    """A slot that the model dropped goes where it stood in the masked `source`, by proportion."""
    for slot in SLOTS[: len(originals)]:
        if slot not in translation:
            translation = _inserted(translation, slot, source)
    return filled(translation, originals)


def filled(translation: str, originals: list[str]) -> str:
    """A slot that stands for nothing, or comes again, is taken out."""
    unfilled = dict(zip(SLOTS, originals, strict=False))
    text = _SLOT.sub(lambda match: unfilled.pop(match[0], "\0"), translation)
    return re.sub(" ?\0", "", text).strip()


def _inserted(translation: str, slot: str, source: str) -> str:
    at = source.index(slot)
    place = round(len(translation) * at / max(1, len(source) - 1))
    gaps = [0, *(match.start() for match in re.finditer(" ", translation)), len(translation)]
    # After the slots before it, so that tags stay in their order.
    earliest = max((translation.find(s) + 1 for s in SLOTS[: SLOTS.index(slot)]), default=0)
    place = max(earliest, min(gaps, key=lambda gap: abs(gap - place)))
    before, after = translation[:place], translation[place:]
    if not before:
        return slot + " " * source.startswith(" ", at + 1) + after
    return before + " " * source.endswith(" ", 0, at) + slot + after


def _replaced(text: str, replacements: Iterable[tuple[re.Match[str], str]]) -> str:
    for match, slot in reversed(list(replacements)):
        text = text[: match.start()] + slot + text[match.end() :]
    return text
