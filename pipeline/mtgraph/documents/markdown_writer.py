"""Writes a translated block of Markdown so that it has the source's markup, and no other.

The plainest spelling is tried first. Each is parsed again, and the first that is right is taken.
"""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it.common.utils import normalizeReference

from mtgraph.documents import markdown_syntax, prose
from mtgraph.documents.markdown_reader import Block, Document, Form
from mtgraph.documents.markdown_syntax import Span
from mtgraph.documents.passages import Kind, Passage, Piece, UnusableError
from mtgraph.text.messages import addresses

Part = str | Piece

_NARROWEST = 60  # columns
_STARS = {"em": "*", "strong": "**", "s": "~~"}
_ELEMENTS = {"em": "em", "strong": "strong", "s": "del"}
_LIKELY_SYNTAX = (
    r"[`*|\\]|<(?! )|~(?=~)|(?<=~)~|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|\[(?=[\^!\[])|!\Z"
)
_SYNTAX_IN_DIALECTS = re.compile(r"\\([\[\]$#@{}>~])")
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Some parsers take any first line that begins with --- for the start of front matter.
_BLOCK_START = re.compile(r"\d{1,9}(?=[.)](?: |\Z))|(?=[>\[]|---|(?:#+|[-+])(?: |\Z)|[-+=: ]+\Z)")
_CLOSING_HASHES = re.compile(r"(?<![^ ])(?=#+\Z)")
# A line that begins with a letter continues its paragraph. A NUL marks where one may begin.
_BREAKABLE = re.compile(r"(?<! ) (?=[^\W\d_])")
_BREAK = re.compile("\0")


class _Spelling(NamedTuple):
    emphasis: str  # "own" signs, "stars", which also work within a word, or "html"
    is_thorough: bool  # escapes all punctuation, gives links their label, and breaks no line


_SPELLINGS = [
    _Spelling(emphasis, is_thorough)
    for is_thorough in (False, True)
    for emphasis in ("own", "stars", "html")
]


def written(
    document: Document, block: Block, translations: dict[Passage, list[Part]], line_end: str
) -> str:
    """Return the block's new text, with these translations in place of their passages."""
    parts = list(_parts(document, block, translations))
    for spelling in _SPELLINGS:
        draft = _Draft(document, block, spelling)
        for part, is_wrapped in parts:
            if isinstance(part, str):
                draft.add_text(part, is_wrapped)
            else:
                draft.add_piece(part)
        if (text := draft.verified(line_end)) is not None:
            return text
    raise UnusableError("its translation cannot be written without changing the Markdown")


def _parts(
    document: Document, block: Block, translations: dict[Passage, list[Part]]
) -> Iterator[tuple[Part, bool]]:
    """Yield the block's new parts, and whether each is of a passage that had line breaks."""
    by_start, position = {passage.start: passage for passage in translations}, block.start
    for piece in block.pieces:
        if piece.start < position or piece.start == piece.end:
            continue
        if passage := by_start.get(piece.start):
            is_wrapped = "\n" in document.bare[passage.start : passage.end]
            parts = _with_tight_emphasis(translations[passage])
            yield from zip(parts, itertools.repeat(is_wrapped))
            position = passage.end
        else:
            yield piece, False


def _emphasis(part: Part) -> str | None:
    """Return the name of the emphasis that this part opens or closes."""
    if isinstance(part, str) or part.kind not in (Kind.OPEN, Kind.CLOSE):
        return None
    dialect, _, name = part.text.partition(" ")
    return name if dialect == "Markdown" and name in _STARS else None


def _with_tight_emphasis(parts: list[Part]) -> list[Part]:
    """Move space out of emphasis, since `* this *` is none."""
    moved: list[Part] = []
    for part in parts:
        if isinstance(part, str):
            at = len(moved)
            while part[0] == " " and at and _is_emphasis(moved[at - 1], Kind.OPEN):
                at -= 1
            if part[0] == " ":
                moved.insert(at, " ")
            moved += [part.strip(" ")] if part.strip(" ") else []
            moved += [" "] if part[1:].endswith(" ") else []
        else:
            at = len(moved)
            while _is_emphasis(part, Kind.CLOSE) and at and moved[at - 1] == " ":
                at -= 1
            moved.insert(at, part)
    merged: list[Part] = []
    for is_text, run in itertools.groupby(moved, lambda part: isinstance(part, str)):
        own = list(run)
        merged += [re.sub("  +", " ", "".join(map(str, own)))] if is_text else own
    if isinstance(merged[0], str):
        merged[0] = merged[0].lstrip(" ")
    if isinstance(merged[-1], str):
        merged[-1] = merged[-1].rstrip(" ")
    return [part for part in merged if part != ""]


def _is_emphasis(part: Part, half: Kind) -> bool:
    return isinstance(part, Piece) and part.kind is half and _emphasis(part) is not None


class _Draft:
    """One spelling of a block, both as it will stand in the file and as `Document.bare` has it."""

    def __init__(self, document: Document, block: Block, spelling: _Spelling) -> None:
        self._document, self._block, self._spelling = document, block, spelling
        self._original = document.bare[block.start : block.end]
        # What the author escaped may have a meaning in the author's dialect.
        signs = "".join(sorted(set(_SYNTAX_IN_DIALECTS.findall(self._original))))
        own = f"|[{re.escape(signs)}]" if signs else ""
        self._syntax = re.compile(f"(?P<url>{addresses.URL})|{_LIKELY_SYNTAX}{own}")
        self._text: list[str] = []
        self._bare: list[str] = []
        self._length = 0
        self._expected: list[Span] = []
        self._links: list[tuple[int, int]] = []  # where each open one's text starts, here and there
        self._at_line_start = block.form not in (Form.HEADING, Form.CELL)

    def add_text(self, text: str, is_wrapped: bool) -> None:
        if self._spelling.is_thorough:
            text = _PUNCTUATION.sub(lambda sign: _escaped(sign, "|\\"), text)
        else:
            # Some parsers take an underlined line with a bar for a table, even if it is escaped.
            bar = "|" if self._block.form is Form.UNDERLINED_HEADING else ""
            text = self._syntax.sub(lambda sign: sign["url"] or _escaped(sign, bar), text)
            if self._at_line_start and (start := _BLOCK_START.match(text)):
                text = f"{start[0]}\\{text[start.end() :]}"
            elif not self._length and self._block.follows_definition and text[0] in "\"'(":
                text = f"\\{text}"  # or it would be that definition's title
            if self._block.form is Form.HEADING:
                text = _CLOSING_HASHES.sub(r"\\", text)
            if is_wrapped:
                text = _BREAKABLE.sub("\0", text)
        self._add(text, text)

    def add_piece(self, piece: Piece) -> None:
        text = self._document.text[piece.start : piece.end]
        bare = self._document.bare[piece.start : piece.end]
        if span := self._block.markup.get(piece.start):
            kind, name = span.type, _emphasis(piece)
            if name and self._spelling.emphasis == "stars":
                text = bare = _STARS[name]
            elif name and self._spelling.emphasis == "html":
                slash = "/" if piece.kind is Kind.CLOSE else ""
                text = bare = f"<{slash}{_ELEMENTS[name]}>"
                kind = "html_inline"
            elif kind in ("link_open", "image_open"):
                self._links.append((len(self._bare) + 1, piece.end))
            elif kind in ("link_close", "image_close") and (label := self._needed_label(piece)):
                text = bare = f"][{label}]"
            self._expected.append(Span(kind, self._length, self._length + len(bare)))
        self._add(text, bare)

    def verified(self, line_end: str) -> str | None:
        """Return the text with its lines filled, unless it parses otherwise than it should."""
        width = max(_NARROWEST, *(prose.columns(s.strip()) for s in self._original.split("\n")))
        bare = "\n".join(
            filled
            for line in "".join(self._bare).split("\n")
            for filled in prose.filled_lines(line, width, _BREAK, len(line.lstrip(" ")) - len(line))
        )
        is_right = markdown_syntax.inline_markup(bare, self._document.env) == self._expected
        if not (is_right and self._is_one_block(bare)):
            return None
        ends = {" ": " ", "\n": line_end + self._block.prefix}
        return _BREAK.sub(lambda mark: ends[bare[mark.start()]], "".join(self._text))

    def _add(self, text: str, bare: str) -> None:
        self._text.append(text)
        self._bare.append(bare)
        self._length += len(bare)
        _, line_break, last_line = bare.rpartition("\n")
        self._at_line_start = not last_line.strip() and (bool(line_break) or self._at_line_start)

    def _needed_label(self, closing: Piece) -> str | None:
        """Return the label of `[this]` or `[this][]`, if the link's new text is no longer that."""
        first, label_start = self._links.pop()
        if self._document.bare[closing.start : closing.end] not in ("]", "][]"):
            return None
        label = " ".join(self._document.bare[label_start : closing.start].split())
        shown = "".join(self._bare[first:]).replace("\0", " ")
        is_same = normalizeReference(shown) == normalizeReference(label)
        return None if is_same and not self._spelling.is_thorough else label

    def _is_one_block(self, bare: str) -> bool:
        form = self._block.form
        if form is Form.CELL:
            return True
        content = "\n".join(line.lstrip(" ") for line in bare.split("\n"))
        whole = {Form.HEADING: f"# {content}", Form.UNDERLINED_HEADING: f"{content}\n---"}
        tokens = markdown_syntax.blocks(whole.get(form, content), {})
        return len(tokens) == 3 and tokens[1].type == "inline" and tokens[1].content == content


def _escaped(sign: re.Match[str], as_references: str) -> str:
    """A table takes a backslash for the escape of the bar after it, even a doubled one."""
    is_last_backslash = sign[0] == "\\" and sign.end() == len(sign.string)
    return f"&#{ord(sign[0])};" if is_last_backslash or sign[0] in as_references else f"\\{sign[0]}"
