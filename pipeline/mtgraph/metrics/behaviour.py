"""Faults of one translation that an average hides. Each is from 0, for none, to 1."""

import re
from collections import Counter
from collections.abc import Iterable

from mtgraph.text import agreement, placeholders

_FEWEST_WORDS_OF_A_COPY = 3  # "OK" and a name are often their own translations
# A word three times running, a phrase twice, or a few characters four times.
_REPETITION = re.compile(
    r"\b(\w+)(?:\W+\1\b){2}|\b(\w+(?:\W+\w+){1,11})\W+\2\b|([^\W\d]{1,12}?)\3{3}", re.IGNORECASE
)


def copies(source: str, translation: str) -> float:
    words, others = (re.findall(r"\w+", _prose(text).casefold()) for text in (source, translation))
    return float(words == others and len(words) >= _FEWEST_WORDS_OF_A_COPY)


def repeats(source: str, translation: str) -> float:
    found = [bool(_REPETITION.search(_prose(text))) for text in (source, translation)]
    return float(found == [False, True])


def lost_placeholders(source: str, translation: str) -> float:
    """The source's are sought as they stand: a program fills in "%ssprache" too."""
    wanted, given = ([m[0] for m in placeholders.find(text)] for text in (source, translation))
    longest_first = sorted({*wanted, *given, "%%"}, key=len, reverse=True)
    return _lost(wanted, re.findall("|".join(map(re.escape, longest_first)), translation))


def lost_urls(source: str, translation: str) -> float:
    return _lost(*(urls(text) for text in (source, translation)))


def lost_numbers(source: str, translation: str) -> float:
    """A number may change its separators, its script or its clock."""
    kept = agreement.readings(_prose(translation))
    lost = [kept.isdisjoint(agreement.readings(number)) for number in numbers(source)]
    return sum(lost) / max(1, len(lost))


def urls(text: str) -> list[str]:
    return [url.rstrip(".,;:!?)") for url in re.findall(agreement.URL, text)]


def numbers(text: str) -> list[str]:
    return agreement.NUMBER.findall(_prose(text))


def _prose(text: str) -> str:
    return re.sub(f"{agreement.URL}|{placeholders.PATTERN}", " ", text)


def _lost(wanted: Iterable[str], found: Iterable[str]) -> float:
    counts = Counter(wanted)
    return (counts - Counter(found)).total() / max(1, counts.total())
