"""`url_URL`: like `file_`, from the web."""

from collections.abc import Iterator

from mtgraph.corpus.importers import remote
from mtgraph.corpus.importers.base import Request
from mtgraph.corpus.segments import Pair


def read(request: Request) -> Iterator[Pair]:
    assert request.format
    found = {side: (url, remote.fetch(request, url)) for side, url in request.settings.urls.items()}
    return remote.read(request, request.format, found)
