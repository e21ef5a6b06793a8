import re

from mtgraph.metrics.behaviour import check, share_lost
from mtgraph.text import agreement


def lost_urls(source: str, translation: str) -> float:
    return share_lost(_urls(source), _urls(translation))


def _urls(text: str) -> list[str]:
    return [url.rstrip(".,;:!?)") for url in re.findall(agreement.URL, text)]


METRIC = check(lost_urls, applies_to=_urls)
