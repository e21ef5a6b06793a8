"""Cuts HTML into tags, text and the rest where a browser does, and keeps their positions.

It follows the tokenizer of the WHATWG's HTML standard, in linear time. Python's `html.parser`
departs from that in ways that differ between its releases, and other parsers give no positions.
"""

import enum
import html
import re
from collections.abc import Iterator
from typing import NamedTuple

_SPACE = r"\t\n\f\r "
_ATTRIBUTE = (
    rf"([^{_SPACE}/>][^{_SPACE}/>=]*+)"
    rf"""(?:[{_SPACE}]*+=[{_SPACE}]*+(?:"([^"]*+)"?|'([^']*+)'?|([^{_SPACE}>]*+)))?+"""
)
_ATTRIBUTES = re.compile(_ATTRIBUTE)
# Each of these matches to the end of the input if it is never closed.
_TAG = re.compile(
    rf"<(?P<end>/)?(?P<name>[A-Za-z][^{_SPACE}/>]*+)"
    rf"(?:[{_SPACE}]++|/(?!>)|{_ATTRIBUTE.replace('([', '(?:[')})*+(?P<close>/?>)?"
)
_COMMENT = re.compile(r"<!--(?:-?>|.*?(?:--!?>|\Z))|<[!?/][^>]*+>?", re.DOTALL)
_CDATA = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)", re.DOTALL)
_MARKUP_START = re.compile(r"<(?:[A-Za-z!?]|/.)", re.DOTALL)
_IN_SCRIPT = re.compile(rf"<!(?=--)|-->|</?script(?=[{_SPACE}/>])", re.IGNORECASE | re.ASCII)
_END_OF_RAW_TEXT = {
    name: re.compile(rf"</{name}(?=[{_SPACE}/>])", re.IGNORECASE | re.ASCII)
    for name in ("iframe", "noembed", "noframes", "style", "textarea", "title", "xmp")
}
_LONG_NUMBER = re.compile(r"&#0*+([0-9]{0,8})[0-9]*+(?<=[0-9])")


class Type(enum.Enum):
    TEXT = enum.auto()
    START_TAG = enum.auto()
    END_TAG = enum.auto()
    OTHER = enum.auto()  # a comment, a doctype, or a tag that the input cuts off


class Attribute(NamedTuple):
    value: str
    start: int  # of the value, without its quotes
    end: int


class Token(NamedTuple):
    type: Type
    start: int
    end: int
    name: str = ""  # in lower case
    is_self_closing: bool = False  # as in <path/>, which only SVG, MathML and XHTML heed


def tokens(
    source: str, position: int = 0, *, stop: int | None = None, is_xml: bool = False
) -> Iterator[Token]:
    """Yield tokens that cover the source from this position on.

    Text ends at `stop`, but a tag, a comment or a script that begins before it is read to its end.
    """
    stop = len(source) if stop is None else stop
    foreign = 0  # how many svg and math elements are open
    while markup := _MARKUP_START.search(source, position, stop):
        if position < markup.start():
            yield Token(Type.TEXT, position, markup.start())
        token = _markup(source, markup.start(), is_xml or foreign > 0)
        yield token
        position = token.end
        if token.type is Type.END_TAG and token.name in ("svg", "math"):
            foreign = max(0, foreign - 1)
        elif token.type is Type.START_TAG and not token.is_self_closing:
            foreign += token.name in ("svg", "math")
            position = _end_of_raw_text(source, token)
            if token.end < position:
                yield Token(Type.TEXT, token.end, position)
                stop = max(stop, position + len("</x"))  # for its end tag
    if position < min(stop, len(source)):
        yield Token(Type.TEXT, position, min(stop, len(source)))


def attributes(source: str, tag: Token) -> dict[str, Attribute]:
    """Return a start tag's attributes by their names in lower case. The first of a name counts."""
    found: dict[str, Attribute] = {}
    for match in _ATTRIBUTES.finditer(source, tag.start + 1 + len(tag.name), tag.end):
        group = match.lastindex or 1
        start, end = match.span(group) if group > 1 else (match.end(), match.end())
        found.setdefault(match[1].lower(), Attribute(unescaped(source[start:end]), start, end))
    return found


def unescaped(text: str) -> str:
    """Decode character references. Python's `int` refuses one with thousands of digits."""
    return html.unescape(_LONG_NUMBER.sub(r"&#0\1", text)) if "&" in text else text


def _markup(source: str, start: int, is_xml: bool) -> Token:
    if (tag := _TAG.match(source, start)) and tag["close"]:
        name = tag["name"].lower()
        if tag["end"]:
            return Token(Type.END_TAG, start, tag.end(), name)
        is_self_closing = tag["close"] == "/>" and (is_xml or name in ("svg", "math"))
        return Token(Type.START_TAG, start, tag.end(), name, is_self_closing)
    other = tag or (is_xml and _CDATA.match(source, start)) or _COMMENT.match(source, start)
    assert other
    return Token(Type.OTHER, start, other.end())


def _end_of_raw_text(source: str, tag: Token) -> int:
    """Return where markup is next recognised after a start tag."""
    if tag.name == "script":
        return _end_of_script(source, tag.end)
    if pattern := _END_OF_RAW_TEXT.get(tag.name):
        end_tag = pattern.search(source, tag.end)
        return end_tag.start() if end_tag else len(source)
    return len(source) if tag.name == "plaintext" else tag.end


def _end_of_script(source: str, start: int) -> int:
    """In `<!-- document.write("<script></script>") -->`, the end tag does not end the script."""
    in_comment = in_inner_script = False
    for match in _IN_SCRIPT.finditer(source, start):
        if match[0] == "<!":
            in_comment = True
        elif match[0] == "-->":
            in_comment = in_inner_script = False
        elif not match[0].startswith("</"):
            in_inner_script = in_comment
        elif in_inner_script:
            in_inner_script = False
        else:
            return match.start()
    return len(source)
