"""The parts that a message is read into. Every offset counts characters of the whole text."""

from enum import StrEnum
from typing import NamedTuple


class Kind(StrEnum):
    VARIABLE = "variable"  # what a program fills in: %s, {name}, $COUNT$
    START_TAG = "start-tag"  # <b>, and Markdown's [ and **
    END_TAG = "end-tag"  # </b>, and Markdown's ](address) and **
    EMPTY_TAG = "empty-tag"  # <br>, <x id="1"/>
    ANGLE_BRACKETS = "angle-brackets"  # <branch name>, whose words get translated
    FRAME = "frame"  # the fixed pieces of a plural or a select
    ESCAPE = "escape"  # %%, &amp;, \n
    CODE = "code"  # `git pull`
    URL = "url"
    EMAIL = "email"
    PATH = "path"


TAGS = (Kind.START_TAG, Kind.END_TAG, Kind.EMPTY_TAG)


class Span(NamedTuple):
    """A stretch of a message that is not plain text.

    A tag has a `name`. The `partner` of a start or end tag is the index of its other half among
    the message's spans, if it has one. Pairs always nest, and lie within one branch.
    """

    kind: Kind
    start: int
    end: int
    text: str
    name: str = ""
    partner: int | None = None


class Branch(NamedTuple):
    """One case of a choice. Its text runs from `start` to `end`."""

    key: str
    start: int
    end: int
    in_plural: bool  # whether `#` stands for the number
    choices: tuple["Choice", ...]


class Choice(NamedTuple):
    """An ICU `plural`, `selectordinal` or `select`, or a Fluent selector, which is like one.

    All of it but its branches is its frame.
    """

    start: int
    end: int
    variable: str
    type: str
    branches: tuple[Branch, ...]


class Message(NamedTuple):
    """A text with its spans, which are in order, never overlap, and include those in branches."""

    text: str
    spans: tuple[Span, ...] = ()
    choices: tuple[Choice, ...] = ()

    def of(self, *kinds: Kind) -> list[Span]:
        return [span for span in self.spans if span.kind in kinds]
