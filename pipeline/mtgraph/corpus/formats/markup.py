"""Turns the segments of TMX and XLIFF, with their inline elements, into pairs of plain text.

An inline element becomes the variable or tag that it stands for, if the file says so, and otherwise
`<g1>`, `</g1>` or `<x1/>`. Tracked changes are accepted.
"""

import html
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum
from xml.etree.ElementTree import Element

from mtgraph.corpus.segments import Pair
from mtgraph.text import messages


class _Role(Enum):
    """The part that a code plays. Its value is its spelling where the native one is not known."""

    START = "<g{}>"
    END = "</g{}>"
    ALONE = "<x{}/>"


@dataclass
class _Code:
    role: _Role
    name: str  # the same in the source and the target
    native: str  # what it stands for in the original document, or nothing
    link: str = ""  # the same in a start and its end

    def __str__(self) -> str:
        return self.native or self.role.value.format(re.sub(r"\W", "", self.name, flags=re.ASCII))


_ROLES = (
    dict.fromkeys(["bpt", "bx", "sc"], _Role.START)
    | dict.fromkeys(["ept", "ex", "ec"], _Role.END)
    | dict.fromkeys(["ph", "it", "ut", "x"], _Role.ALONE)
)
_SPANS = ("g", "pc", "hi")
_TRADOS_DELETIONS = ("x-sdl-deleted", "x-sdl-feedback-deleted")
TRADOS_LOCKED = "lockTU_"  # starts the id of a unit that holds locked content
_MEMOQ_TAG = re.compile(r'</?mq:(?P<kind>[\w-]+)\s(?:[^>]*?\s)?val="(?P<value>[^"]*)"[^>]*>')
_ANGULAR_TAG = re.compile(r"(?P<side>START|CLOSE)_(?P<name>\w+?)(?:_\d+)?")


class SkippedError(Exception):
    """A segment gives no pair. The message is the cause under which it is counted."""


def pair(source: Element, target: Element, referenced: Mapping[str, str]) -> Pair:
    """Returns the text of both sides, or raises `SkippedError` if one has none.

    `referenced` has, by id, what inline elements may point to: XLIFF 2's original data, and
    Trados' locked content.
    """
    src, trg = source.text or "", target.text or ""
    if not len(source) and not len(target) and src.strip() and trg.strip():  # the usual case
        return src, trg
    sides = [list(_content(side, referenced)) for side in (source, target)]
    _harmonise(*([part for part in side if isinstance(part, _Code)] for side in sides))
    src, trg = ("".join(map(str, side)) for side in sides)
    if not trg.strip():
        raise SkippedError("untranslated")
    if not src.strip():
        raise SkippedError("one-side-missing")
    if not all(any(isinstance(part, str) and part.strip() for part in side) for side in sides):
        raise SkippedError("only-tags")
    return src, trg


def extension(element: Element, name: str) -> str | None:
    """Returns a tool's own attribute, such as `mq:status`, whatever its namespace prefix."""
    return next((value for key, value in element.items() if key.endswith(f":{name}")), None)


def is_deleted(element: Element) -> bool:
    """Tells whether this is a tracked deletion of Trados or memoQ."""
    kind = element.get("mtype")
    if kind == "x-mq-tc":
        return extension(element, "tctype") == "del"
    return kind in _TRADOS_DELETIONS


def _content(parent: Element, referenced: Mapping[str, str]) -> Iterator[str | _Code]:
    yield parent.text or ""
    for element in parent:
        if element.tag in _ROLES:
            yield _code(element, referenced)
        elif element.tag in _SPANS:
            yield from _span(element, referenced)
        elif element.tag == "cp":  # a control character
            yield " "
        elif not is_deleted(element):
            yield from _content(element, referenced)
        yield element.tail or ""


def _span(element: Element, referenced: Mapping[str, str]) -> Iterator[str | _Code]:
    name = _first(element, "x", "id")
    # Trados cuts a span into pieces where a tracked change crosses it.
    if extension(element, "start") != "false":
        yield _Code(_Role.START, name, _native(element, referenced, "Start"), f"span {name}")
    yield from _content(element, referenced)
    if extension(element, "end") != "false":
        yield _Code(_Role.END, name, _native(element, referenced, "End"), f"span {name}")


def _code(element: Element, referenced: Mapping[str, str]) -> str | _Code:
    role, name = _ROLES[element.tag], _first(element, "startRef", "rid", "x", "i", "id")
    link = _first(element, "startRef", "rid", "i", "id")
    if (locked := element.get("xid", "")).startswith(TRADOS_LOCKED) or name.startswith("locked"):
        return _Code(role, TRADOS_LOCKED + referenced.get(locked, ""), "")
    if element.tag == "x" and (angular := _ANGULAR_TAG.fullmatch(name)):
        role, link = _Role.START if angular["side"] == "START" else _Role.END, angular["name"]
    native = "".join(element.itertext())
    if memoq := _MEMOQ_TAG.fullmatch(native):
        native = html.unescape(memoq["value"])
        if memoq["kind"] == "ch":  # a character, such as a tab
            return native
    elif native == "{}" and element.tag != "ph":  # memoQ's filler for bold, italics and the like
        native = ""
    if native:
        return _Code(role, name, native if messages.only_placeholders(native) else "", link)
    return _Code(role, name, _native(element, referenced), link)


def _native(element: Element, referenced: Mapping[str, str], side: str = "") -> str:
    stated = [referenced.get(element.get(f"dataRef{side}", ""))]
    stated += [element.get(key) for key in ("equiv-text", f"equiv{side}", f"disp{side}")]
    return next((text for text in stated if text and messages.only_placeholders(text)), "")


def _first(element: Element, *attributes: str) -> str:
    return next(filter(None, map(element.get, attributes)), "")


def _harmonise(source: list[_Code], target: list[_Code]) -> None:
    """Spells each code alike in both sides, and each start in the same manner as its end."""
    _number_locked_content(source, target)
    source_spans, target_spans = _spans(source), _spans(target)
    _spell_ends_as_starts(source_spans)
    # Translators of Angular's files often leave out the attributes that say what a code is.
    natives = {(code.role, code.name): code.native for code in source if code.name}
    for code in target:
        native = natives.get((code.role, code.name), code.native)
        if not native or not code.native:
            code.native = native
    _spell_ends_as_starts(target_spans)


def _spans(codes: list[_Code]) -> list[tuple[_Code, _Code]]:
    """Finds the end of each start, and gives it the start's name."""
    open_codes: dict[str, list[_Code]] = defaultdict(list)
    spans = []
    for code in codes:
        if code.role is _Role.START:
            open_codes[code.link].append(code)
        elif code.role is _Role.END and open_codes[code.link]:
            start = open_codes[code.link].pop()
            code.name = start.name
            spans.append((start, code))
    return spans


def _spell_ends_as_starts(spans: list[tuple[_Code, _Code]]) -> None:
    for start, end in spans:
        if not start.native or not end.native:
            start.native = end.native = ""


def _number_locked_content(source: list[_Code], target: list[_Code]) -> None:
    """Trados numbers locked content anew in the target, so it is matched by text, then by order."""
    locked = [[c for c in side if c.name.startswith(TRADOS_LOCKED)] for side in (source, target)]
    numbers: dict[str, list[int]] = defaultdict(list)
    for number, code in reversed(list(enumerate(locked[0], 1))):
        numbers[code.name].append(number)
        code.name = f"locked{number}"
    matched = [numbers[code.name].pop() if numbers[code.name] else 0 for code in locked[1]]
    unused = iter(sorted(set(range(1, max(map(len, locked)) + 1)) - set(matched)))
    for number, code in zip(matched, locked[1], strict=True):
        code.name = f"locked{number or next(unused)}"
