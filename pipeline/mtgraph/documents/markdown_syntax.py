"""Runs markdown-it-py so that it tells where inline markup stands, which its tokens do not."""

from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.parser_inline import RuleFuncInlineType
from markdown_it.rules_block import StateBlock, table
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.utils import EnvType
from mdit_py_plugins.footnote import footnote_plugin

from mtgraph.errors import DataError

DEEPEST = 60  # levels of blocks, of which a list takes two

_LOOKAHEAD_A_LINE, _LOOKAHEAD_FREE = 5, 10_000  # lines
_DELIMITER_RULES = ("emphasis", "strikethrough")
_RULES = (*_DELIMITER_RULES, "autolink", "backticks", "escape", "html_inline", "image", "link")
_WHOLE = ("code_inline", "hardbreak", "html_inline", "image", "link_close")


class TooManyQuotesError(DataError):
    def __init__(self, line_index: int) -> None:
        super().__init__("too many quotes follow each other; put a blank line after each")
        self.line_index = line_index


class Span(NamedTuple):
    type: str  # markdown-it's, or "autolink", "image_open" or "image_close"
    start: int
    end: int


class _Parser(MarkdownIt):
    """Nothing is rendered, so a link of any scheme is a link, and needs no normal form."""

    def validateLink(self, url: str) -> bool:  # noqa: N802
        return True

    def normalizeLink(self, url: str) -> str:  # noqa: N802
        return url


def _recording(name: str, rule: RuleFuncInlineType) -> RuleFuncInlineType:
    """Wrap an inline rule so that it notes the start and end of each token that may be markup."""

    def recorded(state: StateInline, silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        if not rule(state, silent):
            return False
        new, end = state.tokens[count:], state.pos
        if name in _DELIMITER_RULES:
            while end > start:
                token = new.pop()
                token.meta["span"] = end - len(token.content), end
                end -= len(token.content)
        elif new and name == "link":
            opening = next(token for token in new if token.type == "link_open")
            opening.meta["span"] = start, start + 1
            new[-1].meta["span"] = state.md.helpers.parseLinkLabel(state, start, True), end
        elif new and new[-1].type in _WHOLE:
            new[-1].meta["span"] = start, end
        return True

    return recorded


def _table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """As on GitHub, a line of nothing but dashes underlines a heading, and begins no table."""
    is_underline = set(state.src[state.bMarks[start + 1] : state.eMarks[start + 1]].strip()) == {
        "-"
    }
    return not is_underline and table(state, start, end, silent)


def _limit_lookahead(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Each quote reads on to the next blank line, which takes quadratic time if there is none."""
    if silent:
        state.env["lookahead"] = state.env.get("lookahead", 0) + 1
        if state.env["lookahead"] > _LOOKAHEAD_A_LINE * state.lineMax + _LOOKAHEAD_FREE:
            raise TooManyQuotesError(start)
    return False


def _parser() -> MarkdownIt:
    parser = _Parser("commonmark", {"maxNesting": DEEPEST + 2}).enable("strikethrough")
    footnote_plugin(parser, inline=False, move_to_end=False)
    parser.disable("footnote_ref")  # which takes quadratic time; a pattern finds them instead
    # On GitHub, `- a | b` begins a list and then a table in it. markdown-it tries a table first.
    parser.block.ruler.before("lheading", "late_table", _table, {"alt": ["paragraph", "reference"]})
    parser.block.ruler.before("code", "lookahead", _limit_lookahead, {"alt": ["blockquote"]})
    ruler = parser.inline.ruler
    for name, rule in zip(ruler.get_active_rules(), ruler.getRules(), strict=True):
        if name in (*_RULES, "newline"):
            ruler.at(name, _recording(name, rule))
    return parser


_PARSER = _parser()


def blocks(text: str, env: EnvType) -> list[Token]:
    """Return the block tokens of a text with `\\n` line ends, and put its definitions in `env`."""
    tokens: list[Token] = []
    _PARSER.block.parse(text, _PARSER, env, tokens)
    return tokens


def inline_markup(content: str, env: EnvType) -> list[Span]:
    """Return the markup of a block's content in order. All between is text."""
    return list(_spans(_PARSER.inline.parse(content, _PARSER, env, []), 0))


def _spans(tokens: list[Token], offset: int) -> Iterator[Span]:
    for token in tokens:
        if token.type == "text" or "span" not in token.meta:
            continue
        start, end = (offset + position for position in token.meta["span"])
        if token.type == "image":
            yield Span("image_open", start, start + 2)
            yield from _spans(token.children or [], start + 2)
            yield Span("image_close", start + 2 + len(token.content), end)
        elif token.markup == "autolink":
            yield Span("autolink", start, end)
        elif token.type == "strong_open":  # the token is the inner one of its two signs
            yield Span(token.type, start - 1, end)
        elif token.type == "strong_close":
            yield Span(token.type, start, end + 1)
        else:
            yield Span(token.type, start, end)
