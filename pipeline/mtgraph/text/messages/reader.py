"""Reads a message into its spans, in one pass from left to right.

The time is linear: every pattern either has a bounded length or stops where it could next start.
"""

import re

from mtgraph.text.messages import addresses, tags, variables
from mtgraph.text.messages.choices import QUOTED, find_choices
from mtgraph.text.messages.parts import TAGS, Choice, Kind, Message, Span

# A text that does not match this has no span. It is in the syntax that Python and polars share.
MARKED = (
    r"[<%{$@`\\]|/[A-Za-z_.]|[.~:]/|/[0-9][0-9A-Za-z_/-]*\.[a-z]|www\.|__|\*\*|\]\(|:[a-z_]"
    r"|mailto:|&[A-Za-z#][0-9A-Za-z.]*;"
)
_MARKED = re.compile(MARKED)
# The commonest variables and tags, in the same syntax. If a text without them is no longer marked,
# they are exactly its spans, and polars can find them without this reader.
COMMON = (
    r"\B%(?:[1-9]\$)?(?:s|l{0,2}[du])\b|#?\{[A-Za-z_][A-Za-z0-9_]{0,40}\}|\{[0-9]\}"
    r"|</?(?:b|i|em|strong)>"
)

_LINK_END = r"\]\((?=[^\s()]{0,200}[/.#:%{$])(?:[^\s()]|\([^\s()]*+\))++(?: \"[^\"]{0,200}\")?\)"
_ADDRESSES = {"url": addresses.URL, "email": addresses.EMAIL, "path": addresses.PATH}
_MARKUP = {
    # Turkish puts a percent sign before Symfony's %count%.
    "escape": r"%%(?!(?a:[A-Za-z_]\w{1,80}+%(?![\w%(])))"
    r"|&(?:[A-Za-z][A-Za-z0-9.]{1,40}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});"
    r"|\\(?:[nrt]|u[0-9A-Fa-f]{4})",
    # GNU's messages quote `like this', and some people type don`t.
    "code": r"(?<![A-Za-z0-9`])(?P<ticks>`{1,3})(?![\s`])"
    r"(?:[^`']|'[^`']*+')++(?<!\s)(?P=ticks)(?!`)",
    # Ruby's #{name} and <%= name %>, i18next's __name__, Laravel's :name, and the references of
    # Android and Vue, @string/name and @:name.
    "variable": r"#\{[A-Za-z_@][^{}]*+\}|(?a:__[A-Za-z][\w.-]{0,80}?__)"
    r"|(?<![^\s(\"'“„«>]):[a-z_][A-Za-z0-9_]++|<%[=-][^<>%]++%>"
    r"|(?a:(?<!\w)@(?:(?:android:)?string/|:)[A-Za-z_]\w*+(?:\.\w++)*+)",
    "link_start": rf"!?\[(?=[^\[\]]*+{_LINK_END})",
    "link_end": _LINK_END,
    "quoted": QUOTED,
    "sign": r"[<%{$#]|\*\*",
}


def _any_of(patterns: dict[str, str]) -> str:
    return "|".join(f"(?P<{name}>{pattern})" for name, pattern in patterns.items())


# An address may start at any letter, which makes the search slow. Most messages have none.
_NEXT_MARKUP = re.compile(rf"(?=[%&\\`#_:!\[\]'<{{$*@])(?:{_any_of(_MARKUP)})")
_NEXT_ANYTHING = re.compile(f"{_any_of(_ADDRESSES)}|{_NEXT_MARKUP.pattern}")
_MAY_HAVE_ADDRESS = re.compile(r"[/\\@]|www\.|mailto:")
_URL = re.compile(addresses.URL)
_BOLD = re.compile(r"(?<![A-Za-z0-9*])\*\*(?![\s*])[^*]++(?<!\s)\*\*")


def read(text: str, *, in_plural: bool = False) -> Message:
    """Reads any text, and never raises. With `in_plural`, the text is a plural's branch."""
    if not _MARKED.search(text) and not (in_plural and "#" in text):
        return Message(text)
    choices = find_choices(text, in_plural)
    reader = _Reader(text, is_icu=in_plural or bool(choices))
    reader.read_branch(0, len(text), choices, in_plural)
    return Message(text, tuple(reader.spans), choices)


def prose(text: str, filler: str = " ") -> str:
    """Returns the text with a filler in place of each span that is in no language.

    Words in angle brackets stay. So do `%7` and `$5`, which may be a percentage and a price.
    """
    pieces, position = [], 0
    for span in read(text).spans:
        if span.kind is not Kind.ANGLE_BRACKETS and not is_like_an_amount(span):
            pieces.append(text[position : span.start])
            position = span.end
    return filler.join([*pieces, text[position:]])


def urls(text: str) -> list[str]:
    """Returns a text's URLs, with those in its tags, Markdown links and code."""
    found = []
    for span in read(text).of(Kind.URL, Kind.CODE, *TAGS):
        candidates = (match[0] for match in _URL.finditer(span.text))
        found += [url[:length] for url in candidates if (length := addresses.url_length(url))]
    return found


def is_like_an_amount(span: Span) -> bool:
    """Tells whether a span is a variable such as `%7` or `$5`, which prose has too."""
    return bool(variables.LIKE_AN_AMOUNT.fullmatch(span.text))


def only_placeholders(text: str) -> bool:
    """Tells whether the text is one or more variables or tags, and nothing else."""
    spans = read(text).of(Kind.VARIABLE, *TAGS)
    return bool(text) and sum(len(span.text) for span in spans) == len(text)


class _Reader:
    def __init__(self, text: str, is_icu: bool) -> None:
        self.spans: list[Span] = []
        self._text = text
        self._is_icu = is_icu
        self._next = _NEXT_ANYTHING if _MAY_HAVE_ADDRESS.search(text) else _NEXT_MARKUP
        self._closed = tags.closed_names(text)
        self._variables: set[str] = set()
        self._in_link = False
        self._bold_end = -1

    def read_branch(
        self, start: int, end: int, choices: tuple[Choice, ...], in_plural: bool
    ) -> None:
        """Reads the whole message, or one branch of it, with the choices that it holds."""
        own: list[int] = []
        for choice in choices:
            own += self._read_text(start, choice.start, in_plural)
            start = choice.start
            for branch in choice.branches:
                self.spans.append(self._span(Kind.FRAME, start, branch.start))
                self.read_branch(branch.start, branch.end, branch.choices, branch.in_plural)
                start = branch.end
            self.spans.append(self._span(Kind.FRAME, start, choice.end))
            start = choice.end
        own += self._read_text(start, end, in_plural)
        if any(self.spans[index].kind is Kind.END_TAG for index in own):
            tags.pair(self.spans, own)

    def _read_text(self, position: int, limit: int, in_plural: bool) -> range:
        """Reads a stretch without choices, and returns the indexes of its spans."""
        first = len(self.spans)
        while match := self._next.search(self._text, position, limit):
            span = self._span_at(match, limit, in_plural)
            position = span.end if span else match.start() + 1
            if span:
                self.spans.append(span)
        return range(first, len(self.spans))

    def _span_at(self, match: re.Match[str], limit: int, in_plural: bool) -> Span | None:
        start, end = match.span()
        match match.lastgroup:
            case "sign":
                return self._after_sign(match[0], start, limit, in_plural)
            case "url":
                length = addresses.url_length(match[0])
                return self._span(Kind.URL, start, start + length) if length else None
            case "link_start":
                self._in_link = True
                return self._span(Kind.START_TAG, start, end, "[]")
            case "link_end":
                was_in_link, self._in_link = self._in_link, False
                return self._span(Kind.END_TAG, start, end, "[]") if was_in_link else None
            case "quoted":
                return self._span(Kind.ESCAPE, start, end) if self._is_icu else None
            case group:
                return self._span(Kind(str(group)), start, end)

    def _after_sign(self, sign: str, start: int, limit: int, in_plural: bool) -> Span | None:
        text = self._text
        match sign:
            case "<":
                return tags.at(text, start, limit, self._closed)
            case "**":
                return self._bold(start, limit)
            case "%":
                end = variables.percent(text, start, limit, self._variables)
            case "{":
                end = variables.braces(text, start, limit)
            case "$":
                end = variables.dollar(text, start, limit)
            case _:
                end = start + 1 if in_plural else None
        if end is None:
            return None
        self._variables.add(text[start:end])
        return self._span(Kind.VARIABLE, start, end)

    def _bold(self, start: int, limit: int) -> Span | None:
        if start + 2 == self._bold_end:
            return self._span(Kind.END_TAG, start, start + 2, "**")
        if bold := _BOLD.match(self._text, start, limit):
            self._bold_end = bold.end()
            return self._span(Kind.START_TAG, start, start + 2, "**")
        return None

    def _span(self, kind: Kind, start: int, end: int, name: str = "") -> Span:
        return Span(kind, start, end, self._text[start:end], name)
