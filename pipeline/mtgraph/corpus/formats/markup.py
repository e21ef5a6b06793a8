"""Streams the units of an XML file, and flattens their inline tags to one line of text."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from mtgraph.corpus import compression
from mtgraph.corpus.text import LONGEST_LINE, read_text
from mtgraph.errors import DataError
from mtgraph.text import placeholders

_DEEPEST = 100
# expat knows few encodings. A UTF is never taken from here: its byte order mark would come first.
_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*?encoding\s*=\s*["'](?!(?i:utf))([\w.-]+)""")
_CODES = {
    "bpt": "<g{}>",
    "bx": "<g{}>",
    "sc": "<g{}>",
    "ept": "</g{}>",
    "ex": "</g{}>",
    "ec": "</g{}>",
}
_CODES |= dict.fromkeys(["ph", "it", "ut", "x"], "<x{}/>")
_SPANS = ("g", "pc", "hi")
_IDENTIFIERS = ("startRef", "rid", "i", "x", "id")

Unit = tuple[int, Element, dict[str, str]]  # its line, itself, and its ancestors' attributes


def units(path: Path, encoding: str | None, names: Collection[str]) -> Iterator[Unit]:
    """Yields the outermost elements with one of these names, ignoring namespace prefixes."""
    reader = _Reader(path, names)
    declared = _DECLARED_ENCODING.match(compression.head(path, 200))
    for text in read_text(path, encoding or (declared[1].decode() if declared else None)):
        reader.feed(text)
        yield from reader.take()
    reader.feed("", is_final=True)
    yield from reader.take()


class _Reader:
    def __init__(self, path: Path, names: Collection[str]) -> None:
        self._path, self._names = path, names
        self._open: list[dict[str, str]] = []
        self._unit: tuple[int, int, TreeBuilder] | None = None  # line, depth and content
        self._done: list[Unit] = []
        self._since_unit = 0
        self._parser = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text
        # Entities can expand without limit, or name a local file. No translation tool needs them.
        parser.EntityDeclHandler = lambda name, *_: self._refuse(f"it declares the entity {name}")
        parser.SkippedEntityHandler = lambda name, _: self._refuse(f"unknown entity &{name};")

    def feed(self, text: str, is_final: bool = False) -> None:
        self._since_unit += len(text)
        try:
            self._parser.Parse(text, is_final)
        except expat.ExpatError as error:
            problem = f"not well-formed XML: {expat.ErrorString(error.code)}"
            raise DataError(f"{self._path}:{error.lineno}: {problem}") from None
        if self._unit and self._since_unit > 2 * LONGEST_LINE:
            self._refuse(f"a unit of over {LONGEST_LINE:,} characters")

    def take(self) -> list[Unit]:
        done, self._done = self._done, []
        return done

    def _refuse(self, problem: str) -> None:
        raise DataError(f"{self._path}:{self._parser.CurrentLineNumber}: {problem}")

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        name = name.rpartition(":")[2]
        if len(self._open) == _DEEPEST:
            self._refuse(f"elements are nested more than {_DEEPEST} deep")
        if not self._unit and name in self._names:
            self._unit = self._parser.CurrentLineNumber, len(self._open), TreeBuilder()
            self._since_unit = 0
        if self._unit:
            self._unit[2].start(name, attributes)
        self._open.append(attributes)

    def _text(self, text: str) -> None:
        if self._unit:
            self._unit[2].data(text)

    def _end(self, name: str) -> None:
        self._open.pop()
        if self._unit:
            line, depth, builder = self._unit
            element = builder.end(name.rpartition(":")[2])
            if depth == len(self._open):
                inherited = {key: value for outer in self._open for key, value in outer.items()}
                self._done.append((line, element, inherited))
                self._unit = None


def flattened(element: Element) -> str:
    """Returns the text, with each inline tag as its code, or else as `<g1>`, `</g1>` or `<x1/>`."""
    return (element.text or "") + "".join(_inline(child) + (child.tail or "") for child in element)


def _inline(element: Element) -> str:
    tag = element.tag
    identifier = next(filter(None, map(element.get, _IDENTIFIERS)), "")
    identifier = re.sub(r"\W", "", identifier, flags=re.ASCII)
    if tag in _CODES:
        code = "".join(element.itertext()) or element.get("equiv-text") or element.get("equiv", "")
        return code if placeholders.are_all(code) else _CODES[tag].format(identifier)
    if tag in _SPANS:
        return f"<g{identifier}>{flattened(element)}</g{identifier}>"
    return " " if tag == "cp" else flattened(element)  # cp is a control character
