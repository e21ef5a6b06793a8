"""`opus_NAME/VERSION`: a corpus of OPUS (https://opus.nlpl.eu)."""

import itertools
from collections.abc import Iterator

from mtgraph.config import languages
from mtgraph.corpus.formats import opus_archive
from mtgraph.corpus.importers import remote
from mtgraph.corpus.importers.base import Request
from mtgraph.corpus.segments import Pair


def read(request: Request) -> Iterator[Pair]:
    src, trg = request.settings.src, request.settings.trg
    urls = (
        f"https://object.pouta.csc.fi/OPUS-{request.address}/moses/{'-'.join(sorted(pair))}.txt.zip"
        for pair in itertools.product(codes(src), codes(trg))
    )
    found = remote.first_found(request, urls, f"OPUS has no {request.address} for {src} and {trg}")
    return remote.read(request, opus_archive, {"pairs": found})


def codes(language: str) -> list[str]:
    """Its corpora have `zh_TW` here and `zh_tw` there."""
    tags = [tag.replace("-", "_") for tag in languages.spellings(language)]
    return list(dict.fromkeys([*tags, *map(str.lower, tags)]))
