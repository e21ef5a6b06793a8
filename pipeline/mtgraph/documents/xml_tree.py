"""Parses XML into elements that know their places in the text. It expands no declared entity."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NoReturn
from xml.parsers import expat
from xml.sax.saxutils import escape, quoteattr

from mtgraph.documents.base import Job
from mtgraph.documents.editing import Edit, EncodedText

_DEEPEST = 100
# A UTF is never taken from here: its byte order mark would come first.
_DECLARED = re.compile(rb"""<\?xml[^>]*?encoding\s*=\s*["'](?!(?i:utf))([\w.-]+)""")
_START_TAG = re.compile(r"""<(?:[^>"']++|"[^"]*+"|'[^']*+')*+>""")
_ATTRIBUTE = re.compile(r"""([^\s=]++)\s*+=\s*+("[^"]*+"|'[^']*+')""")


@dataclass(slots=True)
class Element:
    prefix: str  # with its colon
    name: str
    attributes: dict[str, str]
    start: int
    content_start: int
    content_end: int = 0
    end: int = 0
    content: list["Element | str"] = field(default_factory=list)

    @property
    def children(self) -> list["Element"]:
        return [part for part in self.content if isinstance(part, Element)]

    @property
    def is_empty_tag(self) -> bool:
        return self.content_start == self.end

    def find_all(self, *names: str) -> list["Element"]:
        """Return the children with these names, but not those of an extension's namespace."""
        return [c for c in self.children if c.name in names and c.prefix == self.prefix]

    def find(self, name: str) -> "Element | None":
        return next(iter(self.find_all(name)), None)

    def descendants(self) -> Iterator["Element"]:
        for child in self.children:
            yield child
            yield from child.descendants()

    def text(self) -> str:
        return "".join(part if isinstance(part, str) else part.text() for part in self.content)


def read(content: bytes, job: Job) -> tuple[EncodedText, Element]:
    declared = _DECLARED.match(content)
    file = EncodedText.read(content, job, declared[1].decode() if declared else None)
    return file, _Parser(file.text, job).root()


def escaped(text: str, newline: str) -> str:
    return escape(text, {"\r": "&#13;"}).replace("\n", newline)


def written_attributes(attributes: Mapping[str, str]) -> str:
    return "".join(f" {name}={quoteattr(value)}" for name, value in attributes.items())


def with_attributes(text: str, element: Element, values: Mapping[str, str]) -> Iterator[Edit]:
    """Set attributes. Those that the element has keep their places, and new ones come last."""
    new = dict(values)
    end = element.start + len(f"<{element.prefix}{element.name}")
    for attribute in _ATTRIBUTE.finditer(text, end, element.content_start):
        end = attribute.end()
        if attribute[1] in new:
            yield Edit(*attribute.span(2), quoteattr(new.pop(attribute[1])))
    yield Edit(end, end, written_attributes(new))


def with_content(element: Element, content: str) -> Edit:
    if element.is_empty_tag:
        closed = f">{content}</{element.prefix}{element.name}>"
        return Edit(element.end - len("/>"), element.end, closed)
    return Edit(element.content_start, element.content_end, content)


class _Parser:
    def __init__(self, text: str, job: Job) -> None:
        self._text, self._data, self._job = text, text.encode(), job
        self._open = [Element("", "", {}, 0, 0)]
        self._bytes_read = self._characters_read = 0
        self._parser = parser = expat.ParserCreate("utf-8")
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._characters
        # Entities can expand without limit, or name a local file. No translation tool needs them.
        parser.EntityDeclHandler = lambda name, *_: self._refuse(f"it declares the entity {name}")
        parser.SkippedEntityHandler = lambda name, _: self._refuse(f"unknown entity {name}")

    def root(self) -> Element:
        try:
            self._parser.Parse(self._data, True)
        except expat.ExpatError as error:
            self._refuse(f"not well-formed XML: {expat.ErrorString(error.code)}")
        return self._open[0].children[0]

    def _offset(self) -> int:
        index = self._parser.CurrentByteIndex
        self._characters_read += len(self._data[self._bytes_read : index].decode())
        self._bytes_read = index
        return self._characters_read

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if len(self._open) > _DEEPEST:
            self._refuse(f"elements are nested more than {_DEEPEST} deep")
        tag = _START_TAG.match(self._text, self._offset())
        assert tag, "expat has just read this tag"
        prefix, colon, name = name.rpartition(":")
        element = Element(prefix + colon, name, attributes, *tag.span())
        self._open[-1].content.append(element)
        self._open.append(element)

    def _end(self, _name: str) -> None:
        element = self._open.pop()
        if self._text.endswith("/>", 0, element.content_start):
            element.content_end = element.end = element.content_start
        else:
            element.content_end = self._offset()
            element.end = self._text.index(">", element.content_end) + 1

    def _characters(self, text: str) -> None:
        content = self._open[-1].content
        if content and isinstance(content[-1], str):
            content[-1] += text
        else:
            content.append(text)

    def _refuse(self, cause: str) -> NoReturn:
        raise self._job.error(self._parser.CurrentLineNumber, cause) from None
