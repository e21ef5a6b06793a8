"""Replaces placeholders by numbered slots, so that a model cannot misspell them.

Slots are numbered in the source's order, and a target's placeholder takes the slot of its equal.
"""

import re
from collections.abc import Iterable, Iterator

from mtgraph.config.settings.base import LanguagePair
from mtgraph.corpus.segments import Pair
from mtgraph.inference.batching import Translation, together
from mtgraph.models.tokenizers.slots import SLOTS
from mtgraph.text import placeholders, sentences

_SLOT = re.compile(f"[{SLOTS[0]}-{SLOTS[-1]}]")


def translate(line: str, pair: LanguagePair) -> Translation[str]:
    """Translate a normalised line, sentence by sentence."""
    view = _replaced(line, ((m, _stand_in(m[0])) for m in placeholders.find(line)))
    found = sentences.cut(line, sentences.starts(view, pair.src))
    translations = yield from together(_sentence(sentence, pair.trg) for sentence in found)
    return sentences.join_sentences(translations, pair.trg)


def _stand_in(placeholder: str) -> str:
    """Return text of the same length in which no sentence can end. A tag is like a bracket."""
    if placeholder.startswith("<"):
        return (")" if placeholder.startswith("</") else "(") * len(placeholder)
    return "\N{OBJECT REPLACEMENT CHARACTER}" * len(placeholder)


def _sentence(sentence: str, language: str) -> Translation[str]:
    parts = [mask(part) for part in maskable_parts(sentence.strip())]
    translations = yield [text for text, _ in parts]
    unmasked = (unmask(text, *part) for text, part in zip(translations, parts, strict=True))
    return sentences.join_parts(unmasked, language)


def mask(text: str) -> tuple[str, list[str]]:
    """Return the masked text and the placeholder of each slot. Any beyond the last slot remain."""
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
    """Split the text so that no part has more placeholders than there are slots."""
    cuts = [match.start() for match in placeholders.find(text)[len(SLOTS) :: len(SLOTS)]]
    return [text[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]


def unmask(translation: str, source: str, originals: list[str]) -> str:
    """Restore every placeholder. A dropped one goes to its relative position in `source`."""
    for slot in SLOTS[: len(originals)]:
        if slot not in translation:
            translation = _inserted(translation, slot, source)
    return filled(translation, originals)


def filled(translation: str, originals: list[str]) -> str:
    """Replace slots by their placeholders, and remove any slot that is unknown or repeated."""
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
        return slot + (" " if source.startswith(" ", at + 1) else "") + after
    return before + (" " if source.endswith(" ", 0, at) else "") + slot + after


def _replaced(text: str, replacements: Iterable[tuple[re.Match[str], str]]) -> str:
    for match, slot in reversed(list(replacements)):
        text = text[: match.start()] + slot + text[match.end() :]
    return text
