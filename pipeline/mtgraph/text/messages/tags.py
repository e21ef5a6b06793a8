"""Tells real tags from words in angle brackets, and finds which tags make a pair."""

import re
from collections import Counter

from mtgraph.text.messages.parts import Kind, Span

_NAME = r"[A-Za-z][\w:.-]*+|\d++"
_TAG = re.compile(
    rf"""<(?P<end>/)?(?P<name>{_NAME})
    (?P<attributes>\s(?:"[^"<]*+"|'[^'<]*+'|[^<>"'/]|/(?!>))*+)?(?P<empty>/)?>""",
    re.VERBOSE,
)
_END_TAG = re.compile(rf"</({_NAME})\s*+>")
_COMMENT = re.compile(r"<!--[^<>]*+(?<=--)>")
_ATTRIBUTE = re.compile(r"""\s[\w:.-]++(?:=|\s*+=\s*+["'])""")
_WORDS = re.compile(r"<(?=[^\W\d])(?:[^<>%{}$@&\\`:]|:(?!//))++(?<!\s)>")
_VOID = {"br", "hr", "img", "wbr"}
# HTML's elements that are tags even alone. Others, such as <option> and <title>, are also what
# manuals call their arguments, so they need an attribute or an end tag.
_ELEMENTS = _VOID | {
    *("a", "b", "i", "u", "p", "em", "strong", "span", "div", "sub", "sup", "tt", "pre", "kbd"),
    *("ul", "ol", "li", "dl", "dt", "dd", "tr", "td", "th", "h1", "h2", "h3", "h4", "h5", "h6"),
    *("big", "small", "blockquote", "nobr", "html", "qt"),
}


def closed_names(text: str) -> set[str]:
    """Returns the names of a text's end tags, in lower case."""
    return {name.lower() for name in _END_TAG.findall(text)}


def at(text: str, start: int, limit: int, closed: set[str]) -> Span | None:
    """Reads what starts with the `<` at a position."""
    if (tag := _TAG.match(text, start, limit)) and (kind := _kind(tag, closed)):
        return Span(kind, start, tag.end(), tag[0], tag["name"])
    if comment := _COMMENT.match(text, start, limit):
        return Span(Kind.EMPTY_TAG, start, comment.end(), comment[0], "!--")
    if words := _WORDS.match(text, start, limit):
        return Span(Kind.ANGLE_BRACKETS, start, words.end(), words[0])
    return None


def _kind(tag: re.Match[str], closed: set[str]) -> Kind | None:
    name, attributes = tag["name"].lower(), (tag["attributes"] or "").rstrip()
    if tag["end"]:
        return None if attributes else Kind.END_TAG
    if tag["empty"]:
        return Kind.EMPTY_TAG
    if name.isdigit() and attributes:  # <5 mg or x=y>
        return None
    is_known = (name in _ELEMENTS or name.isdigit()) and not attributes
    if is_known or name in closed or _ATTRIBUTE.search(attributes):
        return Kind.EMPTY_TAG if name in _VOID else Kind.START_TAG
    return None


def pair(spans: list[Span], indexes: list[int]) -> None:
    """Sets the partners among the spans at these indexes. Of two pairs that cross, one is left."""
    opened: list[int] = []
    waiting: Counter[str] = Counter()
    for index in indexes:
        span = spans[index]
        name = span.name.lower()
        if span.kind is Kind.START_TAG:
            opened.append(index)
            waiting[name] += 1
        while span.kind is Kind.END_TAG and waiting[name]:
            other = opened.pop()
            waiting[spans[other].name.lower()] -= 1
            if spans[other].name.lower() == name:
                spans[other] = spans[other]._replace(partner=index)
                spans[index] = span._replace(partner=other)
                break
