"""`opus_NAME/VERSION`: all that a corpus of OPUS has in one language, translated or not."""

from collections.abc import Iterator

from mtgraph.config.settings.dataset_mono import Settings
from mtgraph.corpus.importers.base import Request
from mtgraph.corpus.importers.monolingual.base import lines_of_first_found
from mtgraph.corpus.importers.opus import codes


def read(request: Request, settings: Settings) -> Iterator[str]:
    name, language = request.address, settings.language
    urls = (f"https://object.pouta.csc.fi/OPUS-{name}/mono/{c}.txt.gz" for c in codes(language))
    return lines_of_first_found(request, urls, f"OPUS has no {name} in {language}")
