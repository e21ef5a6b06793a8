"""Finds ICU's plural and select arguments, and Fluent's selectors. A malformed one is left as text.

The grammars are at https://unicode-org.github.io/icu/userguide/format_parse/messages/ and
https://projectfluent.org/fluent/guide/selectors.html.
"""

import re

from mtgraph.text.messages.parts import Branch, Choice

# Apostrophes quote ICU's syntax. Only this narrow form is taken for quoting, since translators
# also write l'{name}.
QUOTED = r"'(?:\{++|\}++|#)'"
_BRACE = re.compile(rf"{QUOTED}|[{{}}]")
_HEAD = re.compile(
    r"\{\s*+([\w.-]++)\s*+,\s*+(plural|selectordinal|select)\s*+,(?:\s*+offset\s*+:\s*+\d++)?"
    r"|\{\s*+(?P<selector>[$-]?[\w.-]++)(?:\((?P<argument>\$[\w-]++)?[^{}()]*+\))?\s*+->"
)
_KEY = re.compile(r"\s*+(=?[\w.-]++)\s*+\{")
_END = re.compile(r"\s*+\}")
_VARIANT_OR_BRACE = re.compile(r"(?<![^\s>])(\*?)\[ ?([\w.-]++) ?\](?!\()|\{")
_PLURAL_KEY = re.compile(r"zero|one|two|few|many|other|[\d.]+")
_DEEPEST = 16

_Case = tuple[str, int, int]  # a branch's key, start and end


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
            if choice := self._choice(head, in_plural, depth):
                found.append(choice)
                start = choice.end
        return tuple(found)

    def _choice(self, head: re.Match[str], in_plural: bool, depth: int) -> Choice | None:
        closing = self._closing.get(head.start())
        if closing is None:
            return None
        if head["selector"]:
            cases = self._fluent_cases(head.end(), closing)
            is_plural = all(_PLURAL_KEY.fullmatch(key) for key, _, _ in cases)
            variable = head["argument"] or head["selector"]
            choice_type = "plural" if is_plural else "select"
        else:
            cases = self._icu_cases(head.end())
            variable, choice_type = head[1], head[2]
            in_plural = in_plural or choice_type != "select"
        branches = tuple(
            Branch(key, start, end, in_plural, self.choices(start, end, in_plural, depth + 1))
            for key, start, end in cases
        )
        return Choice(head.start(), closing + 1, variable, choice_type, branches) if cases else None

    def _icu_cases(self, position: int) -> list[_Case]:
        cases = []
        while key := _KEY.match(self._text, position):
            closing = self._closing[key.end() - 1]
            cases.append((key[1], key.end(), closing))
            position = closing + 1
        return cases if _END.match(self._text, position) else []

    def _fluent_cases(self, start: int, end: int) -> list[_Case]:
        """A variant runs from its `[key]` to the next one. One of them is the `*[default]`."""
        keys, position = [], start
        while found := _VARIANT_OR_BRACE.search(self._text, position, end):
            if found[0] == "{":
                position = self._closing.get(found.start(), found.start()) + 1
            else:
                keys.append(found)
                position = found.end()
        if sum(bool(key[1]) for key in keys) != 1 or self._text[start : keys[0].start()].strip():
            return []
        cases = []
        for key, limit in zip(keys, [*(key.start() for key in keys[1:]), end], strict=True):
            text = self._text[key.end() : limit].lstrip()
            first = limit - len(text)
            cases.append((key[2], first, first + len(text.rstrip())))
        return cases
