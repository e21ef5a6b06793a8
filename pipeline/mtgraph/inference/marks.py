"""Holds what one message must carry over, while a single character stands in for each part.

Such a character is a mark. Unlike a slot, it keeps its identity however the message is cut, and a
message can have thousands of them.
"""

import re
from typing import NamedTuple

from mtgraph.errors import DataError
from mtgraph.inference import masking
from mtgraph.inference.masking import Role
from mtgraph.text import messages

_FIRST, _MOST = 0xF0000, 65_000  # private use
MARK = re.compile(f"[{chr(_FIRST)}-{chr(_FIRST + _MOST)}]")
_CONTEXT = 40  # characters on each side that can change how a part is read


def has_words(marked: str) -> bool:
    return any(map(str.isalpha, marked))


class _Part(NamedTuple):
    text: str
    role: Role
    is_break: bool


class Marks:
    """The marks of one message, and what each stands for."""

    def __init__(self) -> None:
        self._parts: dict[str, _Part] = {}

    def new(self, text: str, role: Role = Role.FREE, is_break: bool = False) -> str:
        """Return a new mark that stands for this text."""
        if len(self._parts) == _MOST:
            raise DataError(f"a line has over {_MOST:,} tags, variables and numbers; split it")
        mark = chr(_FIRST + len(self._parts))
        self._parts[mark] = _Part(text, role, is_break)
        return mark

    def text_of(self, mark: str) -> str:
        return self._parts[mark].text

    def role(self, character: str) -> Role | None:
        return self._parts[character].role if character in self._parts else None

    def having(self, marked: str, *roles: Role) -> list[str]:
        return [mark for mark in MARK.findall(marked) if self.role(mark) in roles]

    def ordered(self, marked: str) -> list[str]:
        """Return the marks that have to keep their order among each other."""
        parts = ((mark, self._parts[mark]) for mark in MARK.findall(marked))
        return [m for m, p in parts if p.role is Role.ORDERED or masking.holds_positional(p.text)]

    def has_break(self, marked: str) -> bool:
        return any(self._parts[mark].is_break for mark in MARK.findall(marked))

    def outermost(self, marked: str) -> list[tuple[int, int]]:
        """Return the start and end of each whole pair and single mark that no pair encloses."""
        found, depth, start = [], 0, 0
        for match in MARK.finditer(marked):
            if not depth:
                start = match.start()
            depth += (self.role(match[0]) is Role.OPENING) - (self.role(match[0]) is Role.CLOSING)
            if not depth:
                found.append((start, match.end()))
        return found

    def pairs(self, marked: str) -> list[tuple[int, int]]:
        """Return the start and end of each pair that no other encloses."""
        return [(start, end) for start, end in self.outermost(marked) if end - start > 1]

    def are_arranged_alike(self, source: str, translation: str) -> bool:
        """Tell whether each pair encloses the same marks, and words if it did, on both sides.

        Marks that have an order must have kept it.
        """
        is_in_order = self.ordered(source) == self.ordered(translation)
        return is_in_order and self._contents(source) == self._contents(translation)

    def _contents(self, marked: str) -> dict[str, set[str]]:
        """Return what lies directly within each pair, by its opening mark."""
        contents: dict[str, set[str]] = {"": set()}
        opened = [""]
        for character in marked:
            role = self.role(character)
            if role or character.isalpha():
                contents[opened[-1]].add(character if role else "words")
            if role is Role.OPENING:
                opened.append(character)
                contents[character] = set()
            elif role is Role.CLOSING and len(opened) > 1:
                opened.pop()
        return contents

    def filled(self, marked: str) -> str:
        """Replace each mark by its text, with a space where that would merge with a neighbour."""
        text, position = "", 0
        for match in MARK.finditer(marked):
            text += marked[position : match.start()]
            position, part = match.end(), self._parts[match[0]]
            if part.role in (Role.OPENING, Role.CLOSING) or part.is_break:
                text += part.text
            else:
                after = MARK.sub(
                    lambda m: self.text_of(m[0]), marked[position : position + _CONTEXT]
                )
                text += _set_apart(text[-_CONTEXT:], part.text, after[:_CONTEXT])
        return text + marked[position:]


def _set_apart(before: str, part: str, after: str) -> str:
    """Add the fewest spaces with which a part is read as itself: `$count` is not `$countmal`."""
    for left, right in (("", ""), ("", " "), (" ", ""), (" ", " ")):
        found = masking.find(messages.read(before + left + part + right + after))
        if any(other.start == len(before + left) and other.text == part for other in found):
            return left + part + right
    left = " " if before[-1:].isdigit() and part[0].isdigit() else ""
    right = " " if part[-1].isdigit() and after[:1].isdigit() else ""
    return left + part + right
