"""`news-crawl_news.YEAR`: a year of WMT's News Crawl (https://data.statmt.org/news-crawl/)."""

from collections.abc import Iterator

from mtgraph.config.settings.dataset_mono import Settings
from mtgraph.corpus.importers.base import Request
from mtgraph.corpus.importers.monolingual.base import lines_of_first_found
from mtgraph.text import languages

ROOT = "https://data.statmt.org/news-crawl"


def read(request: Request, settings: Settings) -> Iterator[str]:
    name, language = request.address, settings.language
    urls = (f"{ROOT}/{code}/{name}.{code}.shuffled.deduped.gz" for code in codes(language))
    return lines_of_first_found(request, urls, f"News Crawl has no {name} for {language}")


def codes(language: str) -> list[str]:
    """Return the codes that it may use. One script is told from another only by cleaning."""
    bare = (tag.partition("-")[0] for tag in languages.spellings(language))
    return list(dict.fromkeys([language.partition("_")[0], *bare]))
