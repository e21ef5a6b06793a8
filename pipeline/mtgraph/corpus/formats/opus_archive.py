"""A zip archive in OPUS's Moses form: two aligned files whose names end in their languages."""

import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import PurePosixPath

from mtgraph.corpus import compression
from mtgraph.corpus.formats import aligned
from mtgraph.corpus.formats.base import Source, renamed
from mtgraph.corpus.segments import Pair
from mtgraph.errors import DataError
from mtgraph.text import languages
from mtgraph.tools import archives

_LICENCE = re.compile(r"^\s*License: *(\S.*)", re.MULTILINE)
_README_BYTES = 1 << 16


def read(source: Source) -> Iterator[Pair]:
    where, copies = str(source.path), {}
    path = compression.uncompressed(source.path, source.scratch)
    try:
        with archives.open_zip(path, where) as archive:
            names = [n for n in archive.namelist() if not re.search(r"(^|/)(__MACOSX|\._)|/$", n)]
            for side in ("src", "trg"):
                name = _member(names, getattr(source.languages, side), where)
                # Under a name of ours: a member's own could lead out of the folder.
                copies[name] = source.scratch / f"member.{side}"
                with archive.open(name) as member, copies[name].open("wb") as copy:
                    shutil.copyfileobj(member, copy)
            for name in (name for name in names if PurePosixPath(name).name == "README"):
                with archive.open(name) as readme:
                    stated = _LICENCE.search(readme.read(_README_BYTES).decode(errors="replace"))
                source.stats.licence = re.sub("<[^>]*>", "", stated[1]).strip() if stated else None
    except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:  # the last for a password
        raise DataError(f"{where}: cannot be unpacked: {error}") from None

    try:
        src, trg = copies.values()
        yield from aligned.read_files(src, trg, source.reading.encoding)
    except DataError as error:
        members = {str(copy): f"{where}/{name}" for name, copy in copies.items()}
        raise renamed(error, members) from None


def _member(names: list[str], language: str, where: str) -> str:
    endings = {name: name.rpartition(".")[2] for name in names}
    # The importer names a language by OPUS's own code, which need not be a language tag.
    ending, tag = language, languages.canonical(language)
    try:
        if tag and language not in endings.values():
            ending = languages.choose(tag, endings.values()) or language
    except languages.AmbiguousError as error:
        raise DataError(f"{where}: {error}") from None
    found = [name for name in names if endings[name] == ending]
    if len(found) != 1:
        raise DataError(
            f"{where} should hold one file that ends in .{language}: it has {', '.join(names[:8])}"
        )
    return found[0]
