"""A language pack of Bicleaner's. It holds a pickle, which only its toolchain opens."""

import shutil

from mtgraph.config.settings.base import LanguagePair
from mtgraph.errors import DataError
from mtgraph.filters.scorers import bicleaner
from mtgraph.filters.scorers.direction import columns_for
from mtgraph.models.sources.base import Request


def fetch(request: Request) -> dict[str, str | None]:
    settings = request.settings
    if settings.address and not settings.sha256:
        raise DataError(f"{settings.address}: a language pack needs a URL and its sha256")
    shutil.copytree(str(request.folder(is_archive=True)), request.output)
    metadata = bicleaner.metadata_file(request.output, settings.address or "the local model")
    columns_for(metadata, LanguagePair(settings.src, settings.trg))
    return {"sha256": settings.sha256}
