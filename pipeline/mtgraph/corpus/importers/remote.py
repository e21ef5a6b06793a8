"""Downloads an importer's files, records their checksums, and checks those against the config."""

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
        verify_checksum(request, url, path)
    except DataError:
        path.unlink()
        raise
    return path


def verify_checksum(request: Request, name: str, path: Path) -> None:
    checksum = request.stats.fetched[name] = digest.of_file(path)
    if request.settings.sha256 and checksum not in request.settings.sha256:
        raise DataError(f"{name} has sha256 {checksum}, but the config asks for another")


def first_found(request: Request, urls: Iterable[str], missing: str) -> tuple[str, Path]:
    """Downloads the first URL that exists, for a provider that spells languages in many ways."""
    urls = list(dict.fromkeys(urls))
    for url in urls:
        try:
            return url, fetch(request, url)
        except NotFoundError:
            continue
    raise DataError(f"{missing}: there is no {urls[0]}" + (", nor any like it" if urls[1:] else ""))


def read(request: Request, format_: Format, found: dict[str, tuple[str, Path]]) -> Iterator[Pair]:
    """Reads downloaded files, given as their URL and their copy. Errors name the URL."""
    try:
        yield from format_.read(request.source({side: path for side, (_, path) in found.items()}))
    except DataError as error:
        raise renamed(error, {str(path): url for url, path in found.values()}) from None
