"""A translation memory, whose exact matches are taken in place of a model's translations.

A match may differ in its placeholders, tags and addresses, and in the space around it.
"""

from typing import NamedTuple

from mtgraph.inference import masking
from mtgraph.inference.masking import Protected, Role
from mtgraph.models.tokenizers.slots import replaced
from mtgraph.text import messages
from mtgraph.text.messages import Kind
from mtgraph.text.normalize import normalize_line

_HOLE = "\0"  # which normalised text never has


class _Entry(NamedTuple):
    parts: list[Protected]  # of the source
    translation: str


class Memory:
    """It is held in RAM. Of two translations of one source, the later one counts."""

    def __init__(self) -> None:
        self._exact: dict[str, str] = {}
        self._by_pattern: dict[str, _Entry] = {}

    def add(self, source: str, translation: str) -> bool:
        """Return whether the pair has both sides, and so is of use."""
        source, translation = _normal(source), translation.strip()
        if not (source and translation):
            return False
        self._exact[source] = translation
        if parts := _parts_of(source):
            self._by_pattern[_pattern(source, parts)] = _Entry(parts, translation)
        return True

    def match(self, text: str) -> str | None:
        if not self._exact:
            return None
        source = _normal(text)
        found = self._exact.get(source)
        if found is None and self._by_pattern and (parts := _parts_of(source)):
            entry = self._by_pattern.get(_pattern(source, parts))
            found = _with_other_parts(entry, parts) if entry else None
        if found is None:
            return None
        text = text.removeprefix("\N{BYTE ORDER MARK}").removesuffix("\r")
        return text[: len(text) - len(text.lstrip())] + found + text[len(text.rstrip()) :]


def _normal(text: str) -> str:
    """Normalise the text, but keep its line breaks and tabs, which its translation has too."""
    lines = text.strip().replace("\r\n", "\n").split("\n")
    return "\n".join("\t".join(map(normalize_line, line.split("\t"))) for line in lines)


def _parts_of(text: str) -> list[Protected]:
    """Return what may differ in a match. Breaks and the frames of plural choices may not."""
    message = messages.read(text)
    if any(span.kind is Kind.FRAME for span in message.spans):
        return []
    return [part for part in masking.find(message) if not part.is_break]


def _pattern(text: str, parts: list[Protected]) -> str:
    def hole(part: Protected) -> str:
        is_paired = part.role in (Role.OPENING, Role.CLOSING)
        return _HOLE + (part.role.name if is_paired else "") + _HOLE

    return replaced(text, ((part.start, part.end, hole(part)) for part in parts))


def _with_other_parts(entry: _Entry, parts: list[Protected]) -> str | None:
    """Put a text's own parts into the stored translation, if each one's place is certain."""
    unused, replacements, order = dict(enumerate(entry.parts)), [], []
    for theirs in _parts_of(entry.translation):
        if (
            index := next((i for i, old in unused.items() if old.text == theirs.text), None)
        ) is not None:
            del unused[index]
            replacements.append((theirs.start, theirs.end, parts[index].text))
            order.append(index)
        elif any(old.text == theirs.text for old in entry.parts):
            return None  # It has that part more often than its source.
    positional = [
        i for i in order if parts[i].role is Role.ORDERED or masking.holds_positional(parts[i].text)
    ]
    if unused or positional != sorted(positional):
        return None
    return replaced(entry.translation, replacements)
