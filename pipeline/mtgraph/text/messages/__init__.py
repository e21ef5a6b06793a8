"""The one reading of a message: which parts of it are not words, and must be carried over.

Cleaning, masking, the metrics and the rewards all read messages through this package. It needs
nothing but the standard library.
"""

from mtgraph.text.messages.parts import TAGS, Branch, Choice, Kind, Message, Span
from mtgraph.text.messages.reader import (
    COMMON,
    MARKED,
    is_like_an_amount,
    only_placeholders,
    prose,
    read,
    urls,
)

__all__ = [
    "COMMON",
    "MARKED",
    "TAGS",
    "Branch",
    "Choice",
    "Kind",
    "Message",
    "Span",
    "is_like_an_amount",
    "only_placeholders",
    "prose",
    "read",
    "urls",
]
