"""`file_PATH`: one file in any of the formats, or two aligned ones."""

from collections.abc import Iterator

from mtgraph.corpus.importers.base import Request
from mtgraph.corpus.segments import Pair


def read(request: Request) -> Iterator[Pair]:
    assert request.format
    return request.format.read(request.source(request.files))
