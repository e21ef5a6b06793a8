from mtgraph.metrics.behaviour import check, prose
from mtgraph.text import agreement


def lost_numbers(source: str, translation: str) -> float:
    """Returns the share that is lost. A number may change its separators, script or clock."""
    kept = agreement.readings(prose(translation))
    lost = [kept.isdisjoint(agreement.readings(number)) for number in _numbers(source)]
    return sum(lost) / max(1, len(lost))


def _numbers(text: str) -> list[str]:
    return agreement.NUMBER.findall(prose(text))


METRIC = check(lost_numbers, applies_to=_numbers)
