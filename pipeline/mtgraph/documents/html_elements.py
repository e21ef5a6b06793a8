"""Follows which HTML elements are open, to tell what is prose and where its sentences must end.

End tags are implied as in the HTML standard's tree construction. Each tag takes constant time.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from mtgraph.documents import html_tokens, passages
from mtgraph.documents.html_tokens import Token, Type
from mtgraph.documents.passages import Kind, Piece

_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_SECTIONS = {"caption", "colgroup", "tbody", "tfoot", "thead"}
_TABLE_PARTS = _SECTIONS | {"td", "th", "tr"}
_ENDS_PARAGRAPH = _HEADINGS | {
    *("address", "article", "aside", "blockquote", "center", "dd", "details", "dialog", "dir"),
    *("div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hgroup"),
    *("hr", "li", "listing", "main", "menu", "nav", "ol", "p", "plaintext", "pre", "search"),
    *("section", "summary", "table", "ul", "xmp"),
}
# An end tag inside one of these closes nothing outside it.
_SCOPES = {"applet", "caption", "marquee", "object", "table", "td", "template", "th"}
_BLOCKS = {
    *(*_ENDS_PARAGRAPH, *_TABLE_PARTS, *_SCOPES),
    *("audio", "body", "br", "canvas", "datalist", "frameset", "head", "html", "legend"),
    *("noscript", "optgroup", "option", "rp", "rt", "select", "title", "video"),
}
_VOID = {
    *("area", "base", "basefont", "br", "col", "embed", "frame", "hr", "img", "input", "keygen"),
    *("link", "meta", "param", "source", "track", "wbr"),
}
_IN_HEAD = {"base", "link", "meta", "noscript", "script", "style", "template", "title"}
_CODE = {"code", "kbd", "listing", "math", "pre", "samp", "tt", "var"}
_PREFORMATTED = {"listing", "pre"}
# These hold no text of the page, whatever their `translate` attribute says.
_OPAQUE = {
    *("iframe", "noembed", "noframes", "plaintext", "script", "style", "svg", "textarea", "xmp")
}
# Start tags that end the innermost element if it is one of these.
_ENDS_INNERMOST = {
    **dict.fromkeys(_HEADINGS, _HEADINGS),
    **dict.fromkeys(("rp", "rt"), frozenset({"rp", "rt"})),
    "option": {"option"},
    "optgroup": {"option", "optgroup"},
}
_VERBATIM = re.compile(
    f"(?P<boundary>{passages.TEMPLATE_STATEMENT})|{passages.TEMPLATE_EXPRESSION}"
)
_VERBATIM_OR_LINE_END = re.compile(r"(?P<boundary>[\n\r\t]\s*+|  ++)")


class _Element(NamedTuple):
    name: str
    translates: bool = True
    is_opaque: bool = False
    is_block: bool = False
    # Indexes of the innermost element, this one included, that stops the search for:
    scope: int = 0  # any start tag
    block: int = 0  # the start tag of an inline element
    item: int = 0  # an open list item


class OpenElements:
    """Turns the tokens of one document into pieces."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._stack = [_Element("")]
        self._indexes: defaultdict[str, list[int]] = defaultdict(list)

    @property
    def translates(self) -> bool:
        """Whether text at this point is to be translated."""
        return self._stack[-1].translates

    def pieces(self, token: Token) -> Iterator[Piece]:
        if token.type is Type.START_TAG:
            yield from self._start_tag(token)
        elif token.type is Type.END_TAG:
            yield Piece(self.close(token.name), token.start, token.end, token.name)
        elif token.type is Type.OTHER or self._stack[-1].is_opaque:
            yield Piece(Kind.OBJECT, token.start, token.end)
        elif not self.translates:
            yield Piece(Kind.TERM, token.start, token.end)
        else:
            verbatim = _VERBATIM_OR_LINE_END if self._innermost(*_PREFORMATTED) else _VERBATIM
            yield from passages.text_pieces(
                self._source, token.start, token.end, html_tokens.unescaped, verbatim
            )

    def open(self, name: str, translate: bool | None = None) -> Kind:
        """Open an element, and return what its start tag is to a sentence."""
        parent, index = self._stack[-1], len(self._stack)
        is_opaque = parent.is_opaque or name in _OPAQUE
        if translate is None:
            translate = parent.translates and name not in _CODE
        is_block = name in _BLOCKS and not is_opaque
        stops_item = is_block and name not in ("address", "div", "p")
        element = _Element(
            name,
            translate and not is_opaque,
            is_opaque,
            is_block,
            index if name in _SCOPES else parent.scope,
            index if is_block else parent.block,
            index if stops_item else parent.item,
        )
        self._stack.append(element)
        self._indexes[name].append(index)
        # A translation must not move words out of an element into its untranslated parent.
        is_island = element.translates and not parent.translates
        return Kind.BOUNDARY if is_block or is_island else Kind.OPEN

    def close(self, name: str) -> Kind:
        """Close an element and all inside it, and return what its end tag is to a sentence."""
        innermost = self._stack[-1]
        if name in ("body", "html"):  # a browser puts what follows them into the body
            return Kind.BOUNDARY
        if innermost.name == name:
            self._close_from(len(self._stack) - 1)
            is_island = innermost.translates and not self.translates
            return Kind.BOUNDARY if innermost.is_block or is_island else Kind.CLOSE
        if name in _TABLE_PARTS or name == "table":
            self._close_within(self._innermost("table", "template"), name)
        elif name == "template":
            self._close_within(0, name)
        elif name == "li":
            self._close_within(max(innermost.scope, self._innermost("ol", "ul")), name)
        elif name == "span":  # unlike </b> or </a>, it is ignored while a block is open inside
            self._close_within(innermost.block, name)
        else:
            self._close_within(innermost.scope, *(_HEADINGS if name in _HEADINGS else [name]))
        return Kind.BOUNDARY

    def _start_tag(self, tag: Token) -> Iterator[Piece]:
        depth = len(self._stack)
        self._imply_end_tags(tag.name)
        if len(self._stack) < depth:
            yield Piece(Kind.BOUNDARY, tag.start, tag.start)
        if tag.name in _VOID or tag.is_self_closing:
            kind = Kind.BOUNDARY if tag.name in _BLOCKS else Kind.OBJECT
        elif tag.name in _TABLE_PARTS and not self._is_in_table():
            kind = Kind.BOUNDARY  # a browser ignores it
        else:
            kind = self.open(tag.name, self._says_translate(tag))
        yield Piece(kind, tag.start, tag.end, tag.name)

    def _is_in_table(self) -> bool:
        """A fragment may begin with a row or a cell."""
        is_fragment = len(self._stack) == 1 or self._stack[1].name in _TABLE_PARTS
        return is_fragment or bool(self._innermost("table", "template"))

    def _says_translate(self, tag: Token) -> bool | None:
        if "translate" not in self._source[tag.start : tag.end].lower():
            return None
        found = {name: a.value for name, a in html_tokens.attributes(self._source, tag).items()}
        if "notranslate" in found.get("class", "").split():
            return False
        return {"yes": True, "": True, "no": False}.get(found.get("translate", "-").lower())

    def _imply_end_tags(self, name: str) -> None:
        if self._stack[-1].name == "head" and name not in _IN_HEAD:
            self._close_from(len(self._stack) - 1)
        if name == "li":
            self._close_within(self._stack[-1].item, "li")
        elif name in ("dd", "dt"):
            self._close_within(self._stack[-1].item, "dd", "dt")
        elif name in ("a", "button"):
            self._close_within(self._stack[-1].scope, name)
        elif name in _TABLE_PARTS and self._is_in_table():
            parents = ["table", "template"]
            if name not in _SECTIONS:
                parents += ["tbody", "tfoot", "thead"]
            if name in ("td", "th"):
                parents.append("tr")
            self._close_from(self._innermost(*parents) + 1)
        if name in _ENDS_PARAGRAPH:
            self._close_within(max(self._stack[-1].scope, self._innermost("button")), "p")
        while self._stack[-1].name in _ENDS_INNERMOST.get(name, ()):
            self._close_from(len(self._stack) - 1)

    def _innermost(self, *names: str) -> int:
        """Return the index of the innermost open element with one of these names, or 0."""
        return max((own[-1] for name in names if (own := self._indexes.get(name))), default=0)

    def _close_within(self, limit: int, *names: str) -> None:
        if (index := self._innermost(*names)) and index >= limit:
            self._close_from(index)

    def _close_from(self, index: int) -> None:
        while len(self._stack) > index:
            self._indexes[self._stack.pop().name].pop()
