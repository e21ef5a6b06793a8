"""`tmx_pontoon`: the translation memory of Mozilla's localisers."""

from collections.abc import Iterator

from mtgraph.corpus.formats import tmx
from mtgraph.corpus.importers import remote
from mtgraph.corpus.importers.base import Request
from mtgraph.corpus.segments import Pair
from mtgraph.errors import DataError
from mtgraph.text import languages


def read(request: Request) -> Iterator[Pair]:
    pair = request.settings.src, request.settings.trg
    others = [language for language in pair if language not in ("en", "en_us")]
    if len(others) != 1:
        raise DataError("Pontoon's memories pair English with one other language")
    urls = (
        f"https://pontoon.mozilla.org/translation-memory/{locale}.all-projects.tmx"
        for locale in languages.spellings(others[0])
    )
    found = remote.first_found(request, urls, f"Pontoon has no locale for {others[0]}")
    return remote.read(request, tmx, {"pairs": found})
