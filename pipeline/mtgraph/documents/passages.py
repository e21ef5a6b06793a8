"""Finds the passages of prose in a marked-up document, and reads their translations.

A reader cuts a document into pieces, each with its position. A passage is a run of pieces that goes
to the model as one text. There a short numbered tag stands in for each piece of markup, so the
model sees no attribute or address, and all markup in the result comes from the source.
"""

import enum
import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

_STAND_IN = re.compile(r"(</?g\d+>|<x\d+/>)")
_EMPTY_PAIR = re.compile(r"<(g\d+)> ?</\1>")
_SPACE = " \t\n\r\f"
_SPACES = re.compile(f"[{_SPACE}]+")
# What a translation must not hold: line ends, and characters that HTML or an encoding forbids.
_SPACES_OR_CONTROLS = re.compile(r"[\x00-\x20\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]+")
# The statements and expressions of Jinja, Django, Liquid, Hugo and their like.
TEMPLATE_STATEMENT = r"\{%[^{}]*%\}|\{\#[^{}]*\#\}"
TEMPLATE_EXPRESSION = r"\{\{[^{}]*\}\}"


class Kind(enum.Enum):
    TEXT = enum.auto()
    SPACE = enum.auto()
    TERM = enum.auto()  # stays as it is, and has the place of a word: code, or a name
    OBJECT = enum.auto()  # stays as it is, and is no word: an image, or a comment
    OPEN = enum.auto()
    CLOSE = enum.auto()
    BOUNDARY = enum.auto()  # no sentence reaches across it


class Piece(NamedTuple):
    kind: Kind
    start: int
    end: int
    text: str = ""  # as a reader sees it, or the name that the two halves of a pair share


class UnusableError(Exception):
    """A translation cannot take its passage's place. The message says why."""


def text_pieces(
    source: str, start: int, end: int, decode: Callable[[str], str], verbatim: re.Pattern[str]
) -> Iterator[Piece]:
    """Cut a stretch without markup at what `verbatim` matches, and set its outer space apart.

    A match is a term, unless a group that is named after another kind matched.
    """
    for match in verbatim.finditer(source, start, end):
        yield from _trimmed(source, start, match.start(), decode)
        yield Piece(Kind[(match.lastgroup or "term").upper()], *match.span())
        start = match.end()
    yield from _trimmed(source, start, end, decode)


def _trimmed(source: str, start: int, end: int, decode: Callable[[str], str]) -> Iterator[Piece]:
    first = end - len(source[start:end].lstrip(_SPACE))
    last = first + len(source[first:end].rstrip(_SPACE))
    if start < first:
        yield Piece(Kind.SPACE, start, first, " ")
    if first < last:
        yield Piece(Kind.TEXT, first, last, decode(source[first:last]))
    if last < end:
        yield Piece(Kind.SPACE, last, end, " ")


def one_line(translation: str) -> str:
    """Return a translation with single spaces in place of line ends and control characters."""
    return _SPACES_OR_CONTROLS.sub(" ", translation).strip(" ")


def has_words(text: str) -> bool:
    return any(map(str.isalpha, text))


class Passage:
    """A run of pieces with words in it, whose pairs are whole."""

    def __init__(self, groups: list[tuple[Kind, Sequence[Piece]]]) -> None:
        """Each group is one piece, or a whole pair that has no words to translate."""
        self.start, self.end = groups[0][1][0].start, groups[-1][1][-1].end
        self._markup: dict[str, Sequence[Piece]] = {}
        prose = "".join(own[0].text for kind, own in groups if kind is Kind.TEXT)
        quoted = {tag.strip("</gx>") for tag in _STAND_IN.findall(prose)}
        numbers = (number for number in map(str, itertools.count(1)) if number not in quoted)
        parts, opened = [], []
        for kind, own in groups:
            if kind in (Kind.TEXT, Kind.SPACE):
                parts.append(own[0].text)
                continue
            if kind is Kind.OPEN:
                opened.append(next(numbers))
                parts.append(f"<g{opened[-1]}>")
            else:
                parts.append(
                    f"</g{opened.pop()}>" if kind is Kind.CLOSE else f"<x{next(numbers)}/>"
                )
            self._markup[parts[-1]] = own
        spaced = _SPACES.sub(" ", "".join(parts))
        self.text = spaced.strip(" ")
        self._before, _, self._after = spaced.partition(self.text)  # space spelled as in &#32;

    def restored(self, translation: str) -> list[str | Piece] | None:
        """Return a translation as plain text and the source's markup, or None if it is a copy."""
        translation = one_line(translation)
        if translation == one_line(self.text):
            return None
        parts = _STAND_IN.split(self._before + translation + self._after)
        if not any(part.strip() for part in parts if part not in self._markup):
            raise UnusableError("the model gave no text")
        if self._parents(parts) != self._parents(_STAND_IN.split(self.text)):
            raise UnusableError("the model lost, repeated or crossed tags")
        if any(f"<{name}>" in self._markup for name in _EMPTY_PAIR.findall(translation)):
            raise UnusableError("the model left no words between two tags")
        restored: list[str | Piece] = []
        for is_markup, run in itertools.groupby(filter(None, parts), self._markup.__contains__):
            if is_markup:
                restored += (piece for tag in run for piece in self._markup[tag])
            else:
                restored.append("".join(run))
        return restored

    def _parents(self, parts: list[str]) -> list[tuple[str, str]]:
        """Return each stand-in with the start tag that was opened last before it."""
        found, opened = [], [""]
        for tag in filter(self._markup.__contains__, parts):
            found.append((tag, opened[-1]))
            if tag.startswith("<g"):
                opened.append(tag)
            elif tag.startswith("</") and len(opened) > 1:
                opened.pop()
        return sorted(found)


def find(pieces: Sequence[Piece]) -> list[Passage]:
    """Return the passages in order.

    Pairs with no word between them, such as the links of a menu, are each a passage of their own.
    """
    return _Finder(pieces).passages()


class _Finder:
    """A node is a piece, or a pair with all that it encloses. Its first piece's index names it."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self._pieces = pieces
        self._closers = _closers(pieces)
        words = (piece.kind is Kind.TEXT and has_words(piece.text) for piece in pieces)
        terms = (
            piece.kind is Kind.TERM
            or (piece.kind is Kind.TEXT and any(map(str.isalnum, piece.text)))
            for piece in pieces
        )
        self._words_before = list(itertools.accumulate(words, initial=0))
        self._terms_before = list(itertools.accumulate(terms, initial=0))

    def passages(self) -> list[Passage]:
        found, waiting = [], [(0, len(self._pieces))]
        while waiting:
            for _, group in itertools.groupby(self._nodes(*waiting.pop()), self._is_boundary):
                nodes = list(group)
                worded = [node for node in nodes if self._holds(self._words_before, node)]
                if all(node in self._closers for node in worded):
                    waiting += ((node + 1, self._closers[node]) for node in worded)
                else:
                    read = list(filter(self._is_read, nodes))
                    found.append(Passage(list(self._groups(read[0], self._end(read[-1])))))
        return sorted(found, key=lambda passage: passage.start)

    def _nodes(self, node: int, end: int) -> Iterator[int]:
        while node < end:
            yield node
            node = self._end(node)

    def _end(self, node: int) -> int:
        return self._closers.get(node, node) + 1

    def _holds(self, counts_before: list[int], node: int) -> bool:
        return counts_before[self._end(node)] > counts_before[node]

    def _is_boundary(self, node: int) -> bool:
        """Half a pair is one too, since moving it would change what it encloses."""
        kind = self._pieces[node].kind
        return kind in (Kind.BOUNDARY, Kind.OPEN, Kind.CLOSE) and node not in self._closers

    def _is_read(self, node: int) -> bool:
        """Tell a part of a sentence from space, an icon or an anchor beside it."""
        return self._pieces[node].kind is Kind.TEXT or self._holds(self._terms_before, node)

    def _groups(self, index: int, end: int) -> Iterator[tuple[Kind, Sequence[Piece]]]:
        while index < end:
            if index in self._closers and not self._holds(self._words_before, index):
                yield Kind.TERM, self._pieces[index : self._end(index)]
                index = self._end(index)
            else:
                yield self._pieces[index].kind, [self._pieces[index]]
                index += 1


def _closers(pieces: Sequence[Piece]) -> dict[int, int]:
    """Return the index of each pair's second half by that of its first. None spans a boundary."""
    closers, opened = {}, list[int]()
    for index, piece in enumerate(pieces):
        if piece.kind is Kind.OPEN:
            opened.append(index)
        elif piece.kind is Kind.CLOSE and opened and pieces[opened[-1]].text == piece.text:
            closers[opened.pop()] = index
        elif piece.kind in (Kind.CLOSE, Kind.BOUNDARY):
            opened.clear()
    return closers
