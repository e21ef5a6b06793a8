"""Moves a label's keyboard accelerator, as in `&Save` and `_Save`, into its translation."""

import re

from mtgraph.inference.marks import has_words

# Neither R&D, nor _emphasis_, nor a name such as _id.
_ACCELERATOR = re.compile(
    r"(?<![^\s\U000f0000-\U000fffff])(?:&(?=[^\W\d_])|_(?=[A-Z][a-z]|OK\b))"
    r"|(?<=[A-Za-z])&(?=[a-z])"
)
_MOST_WORDS = 8  # of a label


def removed(label: str) -> tuple[str, str]:
    """Return the label without its accelerator's sign, and that sign with its letter."""
    found = _ACCELERATOR.search(label)
    if not found or label.count(found[0]) > 1 or label.count(" ") >= _MOST_WORDS or "=" in label:
        return label, ""
    return label[: found.start()] + label[found.end() :], label[found.start() : found.end() + 1]


def restored(translation: str, accelerator: str, is_spaced: bool) -> str:
    """Mark the same letter if the translation has it, and otherwise its first letter.

    A language without spaces adds the key in brackets instead.
    """
    if not accelerator:
        return translation
    sign, letter = accelerator[0], accelerator[1]
    if not is_spaced or not has_words(translation):
        label = translation.rstrip(".…:：")
        return f"{label}({sign}{letter.upper()}){translation[len(label) :]}"
    patterns = rf"\b{letter}", letter, r"[^\W\d_]"
    at = next(filter(None, (re.search(p, translation, re.IGNORECASE) for p in patterns))).start()
    return translation[:at] + sign + translation[at:]
