"""Text in one language, where one side of a dataset is wanted. Either side is the text."""

from collections.abc import Iterator

from mtgraph.corpus.formats import monolingual
from mtgraph.corpus.formats.base import Source
from mtgraph.corpus.segments import Pair


def read(source: Source) -> Iterator[Pair]:
    return ((line, line) for line, _ in monolingual.read(source))
