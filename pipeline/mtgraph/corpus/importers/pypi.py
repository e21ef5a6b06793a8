"""`pypi_NAME==VERSION`: the gettext catalogues in a wheel. Nothing of it is installed or run."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from mtgraph.corpus.formats import gettext
from mtgraph.corpus.formats.base import renamed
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
            texts = {
                language: _messages(wheel, catalogues[language][domain], request)
                for language in translated
                if domain in catalogues[language]
            }
            texts[_ORIGINAL_LANGUAGE] = {message: [message[1]] for message in texts[translated[0]]}
            sources, targets = texts.get(settings.src, {}), texts.get(settings.trg, {})
            for message, forms in sources.items():
                if message in targets:
                    yield from _paired(forms, targets[message])


def _paired(sources: list[str], targets: list[str]) -> Iterator[Pair]:
    """Pairs the forms of one plural in order. The language with fewer repeats its last."""
    for form in range(max(len(sources), len(targets))):
        yield sources[min(form, len(sources) - 1)], targets[min(form, len(targets) - 1)]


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


def _messages(
    wheel: zipfile.ZipFile, member: zipfile.ZipInfo, request: Request
) -> dict[gettext.Message, list[str]]:
    """Returns the translations of each message. A plural may have several."""
    copy = request.scratch / "catalogue"
    copy.write_bytes(wheel.read(member))
    try:
        catalogue = gettext.load(copy, None)
    except DataError as error:
        raise renamed(error, {str(copy): f"{request.address}: {member.filename}"}) from None
    translations: dict[gettext.Message, list[str]] = {}
    for message, translation in gettext.messages(catalogue):
        translations.setdefault(message, []).append(translation)
    request.stats.skipped.update(catalogue.skipped)
    return translations
