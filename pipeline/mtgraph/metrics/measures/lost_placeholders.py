import re

from mtgraph.metrics.behaviour import check, share_lost
from mtgraph.text import placeholders


def lost_placeholders(source: str, translation: str) -> float:
    """Returns the share that is lost. One inside a word is kept: a program fills in "%ssprache"."""
    wanted, given = ([m[0] for m in placeholders.find(text)] for text in (source, translation))
    longest_first = sorted({*wanted, *given, "%%"}, key=len, reverse=True)
    return share_lost(wanted, re.findall("|".join(map(re.escape, longest_first)), translation))


METRIC = check(lost_placeholders, applies_to=placeholders.find)
