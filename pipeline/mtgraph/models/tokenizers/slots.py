"""Slots are the characters that stand in for placeholders in the text that a model sees."""

import re

SLOTS = [chr(0x10FF00 + number) for number in range(16)]  # private use

_CODES = {ord(slot): f"X{number + 11}X" for number, slot in enumerate(SLOTS)}
_CODE = re.compile("|".join(_CODES.values()))


def to_codes(text: str) -> str:
    """Spell slots as codes that models tend to copy, for a vocabulary that has no slots."""
    return text.translate(_CODES)


def from_codes(text: str) -> str:
    return _CODE.sub(lambda match: SLOTS[int(match[0][1:-1]) - 11], text)
