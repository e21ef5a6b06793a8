"""Slots are the characters that stand in for placeholders in the text that a model sees."""

import re
from collections.abc import Iterable

SLOTS = [chr(0x10FF00 + number) for number in range(16)]  # private use
SLOT = re.compile(f"[{SLOTS[0]}-{SLOTS[-1]}]")

_CODES = {ord(slot): f"X{number + 11}X" for number, slot in enumerate(SLOTS)}
_CODE = re.compile("|".join(_CODES.values()))

Replacement = tuple[int, int, str]  # the start and end of a stretch of text, and its new text


def replaced(text: str, replacements: Iterable[Replacement]) -> str:
    """Replace stretches of the text, which are given in order."""
    pieces, position = [], 0
    for start, end, replacement in replacements:
        pieces += [text[position:start], replacement]
        position = end
    return "".join(pieces) + text[position:]


def filled(translation: str, originals: list[str]) -> str:
    """Replace slots by what they stand for, and remove any slot that is unknown or repeated."""
    unfilled = dict(zip(SLOTS, originals, strict=False))
    text = SLOT.sub(lambda match: unfilled.pop(match[0], "\0"), translation)
    return re.sub(" ?\0", "", text).strip()


def to_codes(text: str) -> str:
    """Spell slots as codes that models tend to copy, for a vocabulary that has no slots."""
    return text.translate(_CODES)


def from_codes(text: str) -> str:
    return _CODE.sub(lambda match: SLOTS[int(match[0][1:-1]) - 11], text)
