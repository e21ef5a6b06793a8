"""Downloads for an importer: pinned by the config's checksums, and put on record."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from mtgraph import digest
from mtgraph.corpus.formats.base import Format, renamed
from mtgraph.corpus.importers.base import Request
from mtgraph.corpus.segments import Pair
from mtgraph.errors import DataError
from mtgraph.tools.download import NotFoundError, download


def fetch(request: Request, url: str) -> Path:
    path = download(url, request.downloads, request.events)
    try:
        vouch_for(request, url, path)
    except DataError:
        path.unlink()
        raise
    return path


def vouch_for(request: Request, name: str, path: Path) -> None:
    checksum = request.record.fetched[name] = digest.of_file(path)
    if request.settings.sha256 and checksum not in request.settings.sha256:
        raise DataError(f"{name} has sha256 {checksum}, but the config asks for another")


def first_found(request: Request, urls: Iterable[str], missing: str) -> tuple[str, Path]:
    """For a provider that could be spelling a language in any of several ways."""
    urls = list(dict.fromkeys(urls))
    for url in urls:
        try:
            return url, fetch(request, url)
        except NotFoundError:
            continue
    raise DataError(f"{missing}: there is no {urls[0]}" + ", nor any like it" * (len(urls) > 1))


def read(request: Request, format_: Format, found: dict[str, tuple[str, Path]]) -> Iterator[Pair]:
    """`found` has the URL and the copy of each file. Messages name the URL."""
    try:
        yield from format_.read(request.source({side: path for side, (_, path) in found.items()}))
    except DataError as error:
        raise renamed(error, {str(path): url for url, path in found.values()}) from None
