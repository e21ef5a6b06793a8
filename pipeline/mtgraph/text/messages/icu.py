"""Finds the plural and select arguments of ICU MessageFormat. A malformed one is left as text.

The grammar is at https://unicode-org.github.io/icu/userguide/format_parse/messages/.
"""

import re

from mtgraph.text.messages.parts import Branch, Choice

# Apostrophes quote ICU's syntax. Only this narrow form is taken for quoting, since translators
# also write l'{name}.
QUOTED = r"'(?:\{++|\}++|#)'"
_BRACE = re.compile(rf"{QUOTED}|[{{}}]")
_HEAD = re.compile(
    r"\{\s*+([\w.-]++)\s*+,\s*+(plural|selectordinal|select)\s*+,(?:\s*+offset\s*+:\s*+\d++)?"
)
_KEY = re.compile(r"\s*+(=?[\w.-]++)\s*+\{")
_END = re.compile(r"\s*+\}")
_DEEPEST = 16


def find_choices(text: str, in_plural: bool) -> tuple[Choice, ...]:
    """Returns the outermost choices of a text."""
    if not _HEAD.search(text):
        return ()
    return _Parser(text).choices(0, len(text), in_plural, depth=0)


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._closing: dict[int, int] = {}  # by the offset of the opening brace
        opened = []
        for brace in _BRACE.finditer(text):
            if brace[0] == "{":
                opened.append(brace.start())
            elif brace[0] == "}" and opened:
                self._closing[opened.pop()] = brace.start()

    def choices(self, start: int, end: int, in_plural: bool, depth: int) -> tuple[Choice, ...]:
        found = []
        while depth < _DEEPEST and (head := _HEAD.search(self._text, start, end)):
            start = head.end()
            if choice := self._choice(head, in_plural or head[2] != "select", depth):
                found.append(choice)
                start = choice.end
        return tuple(found)

    def _choice(self, head: re.Match[str], in_plural: bool, depth: int) -> Choice | None:
        if head.start() not in self._closing:
            return None
        cases, position = [], head.end()
        while key := _KEY.match(self._text, position):
            closing = self._closing[key.end() - 1]
            cases.append((key[1], key.end(), closing))
            position = closing + 1
        last = _END.match(self._text, position)
        if not cases or not last:
            return None
        branches = tuple(
            Branch(name, start, end, in_plural, self.choices(start, end, in_plural, depth + 1))
            for name, start, end in cases
        )
        return Choice(head.start(), last.end(), head[1], head[2], branches)
