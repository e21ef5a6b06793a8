"""The rules by which a vocabulary normalises text itself, for an engine that does not.

SentencePiece's own rules all apply NFKC. The target side is normalised too, so a model would
learn to write Chinese with ASCII punctuation, "…" as three dots, and "m²" as "m2".
"""

import itertools
import sys
import unicodedata
from collections.abc import Iterator

# The soft hyphen, the zero-width space, the word joiner, the byte order mark and the direction
# controls. The zero-width joiner and non-joiner stay, because they are part of a word's spelling.
_INVISIBLE = (
    *(0xAD, 0x200B, 0x2060, 0xFEFF, 0x61C, 0x200E, 0x200F),
    *range(0x202A, 0x202F),
    *range(0x2066, 0x206A),
)


def rules() -> list[tuple[str, str]]:
    """Return each string that is replaced, with its replacement. The longest match applies."""
    replacements = dict.fromkeys(map(chr, _INVISIBLE), "")
    for character in map(chr, range(1, sys.maxunicode + 1)):  # a rule cannot hold NUL
        if character.isspace():
            replacements[character] = " "
        elif unicodedata.category(character) == "Cc":
            replacements[character] = ""
        elif not unicodedata.is_normalized("NFD", character):
            composed = unicodedata.normalize("NFC", character)
            replacements |= dict.fromkeys(_spellings(character), composed)
    return sorted((old, new) for old, new in replacements.items() if old != new)


def _spellings(character: str) -> Iterator[str]:
    """Yield the equivalent spellings: wholly or partly decomposed, with the marks in any order."""
    yield character
    decomposed = unicodedata.normalize("NFD", character)
    for marks in itertools.permutations(decomposed[1:]):
        spelling = decomposed[0] + "".join(marks)
        if unicodedata.normalize("NFD", spelling) == decomposed:
            for cut in range(1, len(spelling) + 1):
                yield unicodedata.normalize("NFC", spelling[:cut]) + spelling[cut:]
