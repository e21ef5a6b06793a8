from mtgraph.metrics.behaviour import check
from mtgraph.text.messages import comparison


def lost_placeholders(source: str, translation: str) -> float:
    """Returns the share of the source's variables, tags and ICU frames that is lost or altered."""
    lost, total = comparison.lost(source, translation)
    return lost / max(1, total)


def _has_placeholders(source: str) -> bool:
    return comparison.lost(source, source)[1] > 0


METRIC = check(lost_placeholders, applies_to=_has_placeholders, signature="lost-placeholders:2")
