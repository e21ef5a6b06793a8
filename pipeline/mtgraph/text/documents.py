"""Splits running text into the sentences that a model learns from."""

import re
from collections.abc import Iterator

from mtgraph.text import messages, sentences

# Most lines of a corpus are one sentence, and this tells so quickly.
_MAY_HAVE_SEVERAL = re.compile(r"[^\w\s,'’-]\s*\S.*\w")


def sentences_of(document: str, language: str) -> Iterator[str]:
    """Yield the sentences of each line. A line with tags or plural forms stays whole."""
    for line in filter(None, map(str.strip, document.splitlines())):
        starts = sentences.starts(line, language) if _MAY_HAVE_SEVERAL.search(line) else []
        if starts and not _has_structure(messages.read(line)):
            yield from map(str.strip, sentences.cut(line, starts))
        else:
            yield line


def _has_structure(message: messages.Message) -> bool:
    return bool(message.choices) or any(span.kind in messages.TAGS for span in message.spans)
