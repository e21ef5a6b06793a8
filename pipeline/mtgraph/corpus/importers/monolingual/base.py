"""The interface of the providers of monolingual text. Each is a module with a function `read`."""

from collections.abc import Iterable, Iterator
from typing import Protocol

from mtgraph.config.settings.dataset_mono import Settings
from mtgraph.corpus.formats.base import renamed
from mtgraph.corpus.importers import remote
from mtgraph.corpus.importers.base import Request
from mtgraph.corpus.text import read_lines
from mtgraph.errors import DataError


class TextImporter(Protocol):
    def read(self, request: Request, settings: Settings) -> Iterator[str]:
        """Yield sentences, paragraphs or whole documents."""


def lines_of_first_found(request: Request, urls: Iterable[str], missing: str) -> Iterator[str]:
    """Yield the lines of the first URL that exists, and then delete the download."""
    url, path = remote.first_found(request, urls, missing)
    try:
        yield from read_lines(path)
    except DataError as error:
        raise renamed(error, {str(path): url}) from None
    path.unlink()
