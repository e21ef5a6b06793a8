import re

from mtgraph.metrics.behaviour import check, prose

_FEWEST_WORDS = 3  # "OK" and a name are often their own translations


def copies(source: str, translation: str) -> float:
    words, others = (re.findall(r"\w+", prose(text).casefold()) for text in (source, translation))
    return float(words == others and len(words) >= _FEWEST_WORDS)


METRIC = check(copies, signature="copied:2")
