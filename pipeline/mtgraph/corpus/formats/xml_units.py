"""Streams the translation units of an XML file.

Each unit is parsed on its own, so one that is not well formed costs only itself. What lies around
the units goes to one further parser, and a fault there refuses the file.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple, NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from mtgraph.corpus import compression
from mtgraph.corpus.text import LONGEST_LINE, read_text
from mtgraph.errors import DataError

_DEEPEST = 100
_TOO_DEEP = f"elements are nested more than {_DEEPEST} deep"
_LONGEST_INHERITED = 1000  # characters of an attribute; languages and flags are far shorter
_LONGEST_HELD_BACK = 1 << 16
# expat knows few encodings. A UTF is never taken from here: its byte order mark would come first.
_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*?encoding\s*=\s*["'](?!(?i:utf))([\w.-]+)""")
_CONTAINERS = ("body", "file", "group")
_LITERAL_ENDS = {"<!--": "-->", "<![CDATA[": "]]>"}
_EMPTY_TAG_END = re.compile(r"""(?:[^<>"']++|"[^<"]*+"|'[^<']*+')*+(?<=/)>""")
_UNFINISHED_END = re.compile(r"(?:&[#\w]*|[\]-]{1,2})\Z")
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_REFERENCE = re.compile(
    r"&#(?:x0*([0-9A-Fa-f]{1,4})|0*([0-9]{1,5}));|<!\[CDATA\[.*?(?:]]>|\Z)", re.S
)
# Inside a word, these are Microsoft Word's non-breaking hyphen and its optional hyphen.
_WORD_HYPHENS = {"\x1e": "-", "\x1f": ""}


class Unit(NamedTuple):
    line: int
    element: Element  # the names of elements have lost their namespace prefixes
    inherited: dict[str, str]  # the attributes of its ancestors; the nearest wins


class _UnreadableUnitError(Exception):
    def __init__(self, cause: str, line: int, problem: str) -> None:
        self.cause, self.line, self.problem = cause, line, problem


def units(
    path: Path, encoding: str | None, names: Collection[str], skipped: Counter[str]
) -> Iterator[Unit]:
    """Yields the elements with one of these names, and counts those that cannot be parsed.

    If none can be parsed, the first fault is raised.
    """
    declared = _DECLARED_ENCODING.match(compression.head(path, 200))
    texts = read_text(path, encoding or (declared[1].decode() if declared else None))
    document = _Document(path)
    first_fault, any_sound = None, False
    line, size = 1, 0
    parts: list[str] = []
    for text, is_in_unit, ends_unit in _pieces(texts, names):
        if not is_in_unit:
            document.feed(text)
            line += text.count("\n")
            continue
        if not size:
            first_line = line
        line += text.count("\n")
        size += len(text)
        if size <= LONGEST_LINE:
            parts.append(text)
        if not ends_unit:
            continue
        try:
            if size > LONGEST_LINE:
                problem = f"a unit of over {LONGEST_LINE:,} characters"
                raise _UnreadableUnitError("too-long", 1, problem)
            element = _parse("".join(parts))
        except _UnreadableUnitError as fault:
            skipped[fault.cause] += 1
            first_fault = first_fault or f"{path}:{first_line + fault.line - 1}: {fault.problem}"
        else:
            any_sound = True
            yield Unit(first_line, element, document.inherited[-1])
        document.lines_in_units += line - first_line
        parts, size = [], 0
    if size:
        raise DataError(f"{path}:{first_line}: not well-formed XML: the file ends inside this unit")
    document.feed("", is_final=True)
    if first_fault and not any_sound:
        raise DataError(first_fault)


def _pieces(texts: Iterator[str], names: Collection[str]) -> Iterator[tuple[str, bool, bool]]:
    """Cuts text where units start and end. Yields it with whether it is in one, and ends it."""
    boundary = re.compile(
        r"<(?:!--|!\[CDATA\["
        rf"|(?P<start>(?:[\w.-]+:)?(?:{'|'.join(names)}))(?=[\s>])"
        rf"|/(?P<end>(?:[\w.-]+:)?(?:{'|'.join([*names, *_CONTAINERS])}))\s*>)"
    )
    unit = ""  # the name of the open unit
    literal_end = ""  # what ends the open comment or CDATA section
    for text in _with_whole_tags(texts):
        done = position = 0
        while True:
            if literal_end:
                if (position := text.find(literal_end, position)) < 0:
                    break
                literal_end = ""
            if not (found := boundary.search(text, position)):
                break
            position = found.end()
            start, end = found.group("start", "end")
            if not start and not end:
                literal_end = _LITERAL_ENDS[found[0]]
            elif unit and end == unit:
                yield text[done:position], True, True
                unit, done = "", position
            elif unit and end in _CONTAINERS:  # The unit lacks its end tag.
                yield text[done : found.start()], True, True
                unit, done = "", found.start()
            elif start and unit in ("", start) and not _EMPTY_TAG_END.match(text, position):
                yield text[done : found.start()], bool(unit), bool(unit)
                unit, done = start, found.start()
        yield text[done:], bool(unit), False


def _with_whole_tags(texts: Iterator[str]) -> Iterator[str]:
    """Yields the same text, cut where no boundary of a unit and no character reference is split."""
    held = ""
    for text in texts:
        text = held + text
        cut = text.rfind("<", -_LONGEST_HELD_BACK)
        if cut < 0:
            unfinished = _UNFINISHED_END.search(text, len(text) - 16)
            cut = unfinished.start() if unfinished else len(text)
        yield text[:cut]
        held = text[cut:]
    yield held


def _parse(text: str) -> Element:
    builder, parser = TreeBuilder(), expat.ParserCreate()
    depth = 0

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth > _DEEPEST:
            raise _UnreadableUnitError("malformed", 1, _TOO_DEEP)
        builder.start(name.rpartition(":")[2], attributes)

    def end(name: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(name.rpartition(":")[2])

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = builder.data
    try:
        parser.Parse(_without_forbidden_characters(text), True)
    except expat.ExpatError as error:
        raise _UnreadableUnitError("malformed", error.lineno, _described(error)) from None
    return builder.close()


def _described(error: expat.ExpatError) -> str:
    return f"not well-formed XML: {expat.ErrorString(error.code)}"


def _without_forbidden_characters(text: str) -> str:
    """Replaces the characters that XML forbids, and that translation tools write all the same."""
    if "&#" in text:
        text = _REFERENCE.sub(_resolved_if_forbidden, text)
        # Some Java programs refer to the two halves of a character one by one.
        text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return _CONTROL.sub(_in_place_of_control, text)


def _resolved_if_forbidden(reference: re.Match[str]) -> str:
    if not reference[1] and not reference[2]:
        return reference[0]
    character = chr(int(reference[1], 16) if reference[1] else int(reference[2]))
    is_forbidden = _CONTROL.match(character) or "\ud800" <= character <= "\udfff"
    return character if is_forbidden else reference[0]


def _in_place_of_control(control: re.Match[str]) -> str:
    text, at = control.string, control.start()
    is_in_word = text[at - 1 : at].isalnum() and text[at + 1 : at + 2].isalnum()
    return _WORD_HYPHENS.get(control[0], " ") if is_in_word else " "


class _Document:
    """Checks what lies around the units, and keeps the attributes of the open elements."""

    def __init__(self, path: Path) -> None:
        self.inherited: list[dict[str, str]] = [{}]
        self.lines_in_units = 0
        self._path = path
        self._bytes_fed = 0
        self._parser = parser = expat.ParserCreate("utf-8")
        parser.StartElementHandler = self._start
        parser.EndElementHandler = lambda _: self.inherited.pop()
        # Entities can expand without limit, or name a local file. No translation tool needs them.
        parser.EntityDeclHandler = lambda name, *_: self._refuse(f"it declares the entity {name}")
        if hasattr(parser, "SetReparseDeferralEnabled"):  # or expat 2.6 may report a tag late
            parser.SetReparseDeferralEnabled(False)

    def feed(self, text: str, is_final: bool = False) -> None:
        data = _without_forbidden_characters(text).encode()
        self._bytes_fed += len(data)
        try:
            self._parser.Parse(data, is_final)
        except expat.ExpatError as error:
            self._refuse(_described(error))
        # expat holds an unfinished tag or comment whole, and scans it again with every piece.
        # Its count of bytes has 32 bits on some systems.
        if data and (self._bytes_fed - self._parser.CurrentByteIndex) % (1 << 32) > LONGEST_LINE:
            self._refuse(f"a tag or comment of over {LONGEST_LINE:,} bytes")

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if len(self.inherited) > _DEEPEST:
            self._refuse(_TOO_DEEP)
        short = {key: value for key, value in attributes.items() if len(value) < _LONGEST_INHERITED}
        self.inherited.append(self.inherited[-1] | short)

    def _refuse(self, problem: str) -> NoReturn:
        line = self._parser.CurrentLineNumber + self.lines_in_units
        raise DataError(f"{self._path}:{line}: {problem}") from None
