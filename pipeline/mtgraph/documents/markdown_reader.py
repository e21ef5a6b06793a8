"""Finds a Markdown document's blocks of prose, and the position of each of their pieces."""

import enum
import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it.common.utils import unescapeAll
from markdown_it.token import Token
from markdown_it.utils import EnvType

from mtgraph.documents import html_tokens, markdown_syntax, passages, prose
from mtgraph.documents.html_elements import OpenElements
from mtgraph.documents.markdown_syntax import Span
from mtgraph.documents.passages import Kind, Passage, Piece
from mtgraph.models.tokenizers.slots import Replacement, replaced

_FRONT_MATTER = re.compile(
    r"---[ \t]*\n(?:(?=[ \t]*\S|\s*[\w-]+:\s).*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)"
    r"|\+\+\+[ \t]*\n(?:.*?\n)??\+\+\+[ \t]*(?:\n|\Z)",
    re.DOTALL,
)
_FOOTNOTE_LABELS = re.compile(r"(?:[\s>*+\d.)-]*+\[\^[^\s\]]++\]:)*+")
_CHECKBOX = re.compile(r"\[[ xX]\](?=\s)")
# CommonMark takes all of these for text, but GitHub or a site generator gives them a meaning.
_VERBATIM = re.compile(
    rf"""(?<!\\)(?:
      (?P<boundary>{passages.TEMPLATE_STATEMENT}
        | \[![A-Za-z]++\] | \[TOC\] | \[\[_TOC_\]\]                    # an alert, the contents
        | (?<![^\s])(?::::++|!!!|\?\?\?\+?)(?:\ *+[\w{{}}.-]++)?)      # an admonition's type
    | (?P<object>\[\^[^\s\[\]]++\]                                     # a footnote's reference
        | \{{[:\ ]*+[\#.][\w-][^{{}}]*+\}}                             # {{#id .class}}
        | (?<![\w:]):[a-z][a-z0-9_+-]*+:(?![\w:]))                     # :emoji:
    | {passages.TEMPLATE_EXPRESSION}
    | \[\[[^\[\]]++\]\] | \[[^\[\]]++\]\[[^\[\]]*+\]                   # links defined elsewhere
    | \$\$[^$]++\$\$ | (?<![\w$])\$(?![\s\d])[^$]++(?<![\s\\])\$(?!\d)  # mathematics
    )""",
    re.VERBOSE,
)
_KINDS = {"autolink": Kind.TERM, "code_inline": Kind.TERM, "hardbreak": Kind.BOUNDARY}


class Form(enum.Enum):
    PARAGRAPH = enum.auto()
    UNDERLINED_HEADING = enum.auto()
    HEADING = enum.auto()
    CELL = enum.auto()
    BARE_CELL = enum.auto()  # the first of a row that does not begin with a bar
    HTML = enum.auto()


class Block(NamedTuple):
    form: Form
    start: int
    end: int
    pieces: list[Piece]  # which cover it
    passages: list[Passage]
    markup: dict[int, Span]  # by its start
    prefix: str = ""  # what stands before its second line: indentation, and a quote's signs
    follows_definition: bool = False


class _Place(NamedTuple):
    form: Form
    start: int
    end: int
    prefix: str = ""


def block_tokens(text: str, env: EnvType) -> list[Token]:
    """Parse all but the front matter, whose lines still count."""
    text = prose.LINE_END.sub("\n", text)
    if front := _FRONT_MATTER.match(text):
        text = "\n" * front[0].count("\n") + text[front.end() :]
    return markdown_syntax.blocks(text, env)


def front_matter_lines(text: str) -> int:
    """Return the number of lines of front matter."""
    front = _FRONT_MATTER.match(prose.LINE_END.sub("\n", text))
    return front[0].count("\n") if front else 0


class Document:
    """`bare` is the text with the same offsets, but with spaces before a block's further lines.

    So the signs of the quotes and lists around a block are not in it, and nor is any `\\r`.
    """

    def __init__(self, source: prose.Source) -> None:
        self._source = source
        self.text = source.text
        self.env: EnvType = {}
        try:
            self.tokens = block_tokens(self.text, self.env)
        except markdown_syntax.TooManyQuotesError as error:
            raise source.error(source.line_starts[error.line_index], str(error)) from None
        self._lines = prose.LINE_END.split(self.text)
        self._blanked: list[Replacement] = []
        self._places = dict(self._located())
        self.bare = replaced(self.text, self._blanked).replace("\r\n", "\n ").replace("\r", "\n")
        self._elements = OpenElements(self.bare)
        self._html_end = 0  # an HTML comment or script may reach beyond its block

    def blocks(self) -> Iterator[Block]:
        """Yield the blocks that have something to translate."""
        definitions = [
            *self.env.get("references", {}).values(),
            *self.env.get("duplicate_refs", []),
        ]
        after_definitions = {definition["map"][1] for definition in definitions}
        for index, token in enumerate(self.tokens):
            if token.tag and token.nesting > 0:
                self._elements.open(token.tag)
            elif token.tag and token.nesting < 0:
                self._elements.close(token.tag)
            if not (place := self._places.get(index)):
                continue
            form, start, end, prefix = place
            spans = []
            if form is Form.HTML:
                pieces = list(self._html_pieces(start, end))
            elif start < self._html_end or self.bare.startswith("$$", start):
                continue
            else:
                self._source.check_length(start, end - start)
                found = markdown_syntax.inline_markup(self.bare[start:end], self.env)
                spans = [Span(span.type, start + span.start, start + span.end) for span in found]
                is_item = index > 1 and self.tokens[index - 2].type == "list_item_open"
                pieces = list(self._inline_pieces(start, end, spans, is_item))
            if own := passages.find(pieces):
                markup = {span.start: span for span in spans}
                follows = self._source.line(start) - 1 in after_definitions
                yield Block(form, start, end, pieces, own, markup, prefix, follows)

    def _located(self) -> Iterator[tuple[int, _Place]]:
        """Yield the place of each token that has letters. Tokens know only their lines."""
        column = 0
        for index, token in enumerate(self.tokens):
            if token.level >= markdown_syntax.DEEPEST and token.map:
                cause = f"lists and quotes nest over {markdown_syntax.DEEPEST} levels deep"
                raise self._source.error(self._source.line_starts[token.map[0]], cause)
            if token.type == "tr_open" and token.map:
                labels = _FOOTNOTE_LABELS.match(self._lines[token.map[0]])
                column = labels.end() if labels else 0
            if not token.map or token.type not in ("inline", "html_block"):
                continue
            line, parent = token.map[0], self.tokens[index - 1]
            if token.type == "html_block":
                yield index, self._whole_lines(Form.HTML, token.content.removesuffix("\n"), line)
            elif not passages.has_words(token.content):
                continue
            elif parent.tag in ("td", "th"):
                content = token.content.replace("|", "\\|")
                column = self._lines[line].index(content, column)
                form = Form.BARE_CELL if self._lines[line].find("|", 0, column) < 0 else Form.CELL
                start = self._source.line_starts[line] + column
                yield index, _Place(form, start, start + len(content))
                column += len(content)
            else:
                heading = Form.HEADING if "#" in parent.markup else Form.UNDERLINED_HEADING
                form = Form.PARAGRAPH if parent.tag == "p" else heading
                yield index, self._whole_lines(form, token.content, line)

    def _whole_lines(self, form: Form, content: str, first_line: int) -> _Place:
        """Each line of the content ends its line of the source, but for space and closing `#`."""
        starts, prefixes, end = [], [], 0
        for number, line in enumerate(content.split("\n"), first_line):
            own, line_start = line.strip(" \t"), self._source.line_starts[number]
            column = self._lines[number].rindex(own)
            starts.append(line_start + column)
            end = line_start + column + len(own)
            if number > first_line:
                prefixes.append(self._lines[number][:column])
                self._blanked.append((line_start, line_start + column, " " * column))
        return _Place(form, starts[0], end, prefixes[0] if prefixes else "")

    def _html_pieces(self, start: int, end: int) -> Iterator[Piece]:
        for token in html_tokens.tokens(self.bare, max(start, self._html_end), stop=end):
            self._html_end = token.end
            yield from self._elements.pieces(token)
            if token.start == start:  # the tag that makes it an HTML block has to stay first
                yield Piece(Kind.BOUNDARY, token.end, token.end)

    def _inline_pieces(
        self, start: int, end: int, spans: list[Span], is_item: bool
    ) -> Iterator[Piece]:
        box = _CHECKBOX.match(self.bare, start, spans[0].start if spans else end)
        if is_item and box:
            yield Piece(Kind.BOUNDARY, *box.span())
            start = box.end()
        for span in spans:
            yield from self._text_pieces(start, span.start)
            yield from self._markup_pieces(span)
            start = span.end
        yield from self._text_pieces(start, end)

    def _text_pieces(self, start: int, end: int) -> Iterator[Piece]:
        if self._elements.translates:
            yield from passages.text_pieces(self.bare, start, end, unescapeAll, _VERBATIM)
        elif start < end:
            yield Piece(Kind.TERM, start, end)

    def _markup_pieces(self, span: Span) -> Iterator[Piece]:
        name, _, half = span.type.rpartition("_")
        if span.type == "html_inline":
            token = next(html_tokens.tokens(self.bare[span.start : span.end]))
            yield from self._elements.pieces(token._replace(start=span.start, end=span.end))
        elif span.type in _KINDS:
            yield Piece(_KINDS[span.type], span.start, span.end)
        else:
            yield Piece(Kind[half.upper()], span.start, span.end, f"Markdown {name}")
