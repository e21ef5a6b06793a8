"""`pypi_NAME==VERSION`: the gettext catalogues in a wheel. Nothing of it is installed or run."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from mtgraph.corpus import places
from mtgraph.corpus.formats import gettext
from mtgraph.corpus.formats.base import renamed
from mtgraph.corpus.formats.catalogue import Catalogue
from mtgraph.corpus.importers import remote
from mtgraph.corpus.importers.base import Request
from mtgraph.corpus.segments import Pair
from mtgraph.errors import DataError
from mtgraph.text import languages
from mtgraph.tools import archives, pip

_ORIGINAL_LANGUAGE = "en"
_CATALOGUE = re.compile(r"(?P<root>.*/)?(?P<locale>[^/]+)/LC_MESSAGES/(?P<domain>[^/]+)\.[pm]o")
_LICENCE = re.compile(r"^(?:License-Expression|License): (.+)", re.MULTILINE)


def read(request: Request) -> Iterator[Pair]:
    settings = request.settings
    path = _download(request.address, request.scratch)
    remote.verify_checksum(request, path.name, path)

    with archives.open_zip(path, path.name) as wheel:
        request.stats.licence = _licence(wheel)
        catalogues = _catalogues(wheel)
        translated = [side for side in (settings.src, settings.trg) if side != _ORIGINAL_LANGUAGE]
        if missing := [language for language in translated if language not in catalogues]:
            offered = ", ".join(sorted(catalogues)) or "none"
            raise DataError(f"{path.name} has no catalogue for {missing[0]}; it has: {offered}")

        for domain in sorted(catalogues[translated[0]]):
            members = [catalogues[language].get(domain) for language in translated]
            loaded = [_load(wheel, member, request) for member in members if member]
            if len(loaded) < len(members):
                request.stats.skipped["catalogues-without-the-other-language"] += 1
            else:
                name = catalogues[translated[0]][domain].filename
                yield from places.within(name, _pairs(loaded, request))


def _pairs(loaded: list[Catalogue], request: Request) -> Iterator[Pair]:
    if len(loaded) == 2:
        yield from gettext.paired(loaded[0], loaded[1], request.stats.skipped)
        return
    is_reversed = request.settings.trg == _ORIGINAL_LANGUAGE
    for (_, original), translation, line in gettext.messages(loaded[0]):
        yield places.at(line, (translation, original) if is_reversed else (original, translation))
    request.stats.skipped.update(loaded[0].skipped)


def _download(requirement: str, folder: Path) -> Path:
    # A source distribution would run its setup.py merely to be downloaded.
    options = ["--no-deps", "--only-binary=:all:", "--ignore-requires-python"]
    pip.run(["download", *options, "--dest", folder, requirement], requirement)
    return next(folder.glob("*.whl"))


def _licence(wheel: zipfile.ZipFile) -> str | None:
    name = next(name for name in wheel.namelist() if name.endswith(".dist-info/METADATA"))
    stated = _LICENCE.search(wheel.read(name).decode(errors="replace"))
    return stated[1].strip() if stated else None


def _catalogues(wheel: zipfile.ZipFile) -> dict[str, dict[str, zipfile.ZipInfo]]:
    """Lists catalogues by language and domain. A `.po` sorts after its `.mo`, and replaces it."""
    found: dict[str, dict[str, zipfile.ZipInfo]] = {}
    for member in sorted(wheel.infolist(), key=lambda member: member.filename):
        match = _CATALOGUE.fullmatch(member.filename)
        if match and (language := languages.canonical(match["locale"])):
            found.setdefault(language, {})[f"{match['root']}{match['domain']}"] = member
    return found


def _load(wheel: zipfile.ZipFile, member: zipfile.ZipInfo, request: Request) -> Catalogue:
    copy = request.scratch / "catalogue"
    copy.write_bytes(wheel.read(member))
    try:
        return gettext.load(copy, None)
    except DataError as error:
        raise renamed(error, {str(copy): f"{request.address}: {member.filename}"}) from None
