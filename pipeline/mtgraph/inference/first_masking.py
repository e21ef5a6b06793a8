"""The masking of release c42fb14, for the models that were trained with it.

It is frozen: a change to it would change how those models translate.
"""

import re

from mtgraph.models.tokenizers.slots import SLOTS, filled, replaced

_TAG = (
    r"</?(?:[A-Za-z][\w:.-]*(?:\s+[\w:.-]+(?:\s*=\s*(?:\"[^\"]*\"|'[^']*'|[^\s<>]+))?)*\s*|\d+)/?>"
)
_PRINTF = r"%(?:\(\w+\)|\d+\$)?[-+#0]?\d*(?:\.\d+)?(?:ll|l|h|z)?[sdifuxXeEgGcr@]"
_BRACES = r"\{\{[^{}]*\}\}|\{%[^{}]*%\}|[$%]?\{ ?[$-]?[\w.]*(?:[:!][^{} ]*)? ?\}"
# "100%ig" and a URL's "%20" only look like one.
_PLACEHOLDER = re.compile(
    rf"{_TAG}|{_BRACES}|%%|(?<![0-9])(?:{_PRINTF}(?![a-z]{{2}})|%[1-9](?![0-9A-Fa-f]))"
)
_URL = re.compile(r"\w://\S*$")


def find(text: str) -> list[re.Match[str]]:
    if not any(mark in text for mark in "<%{"):
        return []
    return [
        match
        for match in _PLACEHOLDER.finditer(text)
        if match[0] != "%%" and not _is_escape_in_url(text, match)
    ]


def _is_escape_in_url(text: str, match: re.Match[str]) -> bool:
    is_escape = re.match("%[0-9A-Fa-f]{2}", text[match.start() : match.start() + 3])
    return bool(is_escape and _URL.search(text[max(0, match.start() - 2000) : match.start()]))


def mask(text: str) -> tuple[str, list[str]]:
    """Return the masked text and the placeholder of each slot. Any beyond the last slot remain."""
    found = find(text)[: len(SLOTS)]
    replacements = ((*match.span(), slot) for match, slot in zip(found, SLOTS, strict=False))
    return replaced(text, replacements), [match[0] for match in found]


def maskable_parts(text: str) -> list[str]:
    """Split the text so that no part has more placeholders than there are slots."""
    cuts = [match.start() for match in find(text)[len(SLOTS) :: len(SLOTS)]]
    return [text[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]


def unmask(translation: str, source: str, originals: list[str]) -> str:
    """Restore every placeholder. A dropped one goes to its relative position in `source`."""
    for slot in SLOTS[: len(originals)]:
        if slot not in translation:
            translation = _inserted(translation, slot, source)
    return filled(translation, originals)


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
