"""Lists the monolingual text that News Crawl and HPLT have in a language."""

import re
import tempfile
from pathlib import Path

from mtgraph.corpus.importers.monolingual import hplt, news_crawl
from mtgraph.events import Events
from mtgraph.tools.download import NotFoundError, download

_HPLT = "mono/v3.0"


def discover(language: str) -> list[str]:
    """Return the names of the sets, with the latest news first."""
    folders = [f"{news_crawl.ROOT}/{code}/" for code in news_crawl.codes(language)]
    years = set(re.findall(r'href="(news\.\d+)\.[\w-]+\.shuffled\.deduped\.gz"', _first(folders)))
    names = [f"news-crawl_{year}" for year in sorted(years, reverse=True)]
    has_hplt = _first([hplt.LISTS[_HPLT].format(code) for code in hplt.codes(language)])
    return [*names, f"hplt_{_HPLT}"] if has_hplt else names


def _first(urls: list[str]) -> str:
    """Return the first listing that exists, or nothing."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for url in urls:
            try:
                listing = download(url, folder, Events(folder / "events"), may_be_web_page=True)
            except NotFoundError:
                continue
            return listing.read_text("utf-8", "replace")
    return ""
