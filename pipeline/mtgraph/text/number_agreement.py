"""Compares the numbers of a source with those of its translation: strictly, or with caution.

Texts and languages are as for `numbers.read`.
"""

import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from mtgraph.text import number_words
from mtgraph.text.numbers import Number, read

_MOST_NUMBERS = 200  # beyond so many in one segment, only numbers of the very same values match
_ARTICLE = frozenset([Decimal(1)])  # "a year" is 1年


class Comparison(NamedTuple):
    """What became of a source's numbers. A changed number is both lost and added."""

    total: int
    lost: int
    added: int  # a doubled number too

    @property
    def share_wrong(self) -> float:
        return min(1.0, max(self.lost, self.added) / max(1, self.total))


def compare(
    source: str, translation: str, src: str | None, trg: str | None, reference: str | None = None
) -> Comparison:
    """Pairs the numbers of a source one to one with those of its translation, in any order.

    A number that the reference leaves out or adds, as in converting a unit, is no fault. Nor is
    any number if the source has none in digits.
    """
    wanted = read(source, src)
    total = sum(not number.is_optional for number in wanted)
    if not total:
        return Comparison(0, 0, 0)
    lost, added = _differences(wanted, source, translation, src, trg)
    if reference is not None and (lost or added):
        lost_too, added_too = _differences(wanted, source, reference, src, trg)
        lost -= lost_too
        allowed = _all_values(added_too).union(number_words.values(reference, trg))
        added = [number for number in added if allowed.isdisjoint(number.values)]
    return Comparison(total, len(lost), len({number.start for number in added}))


def share_none(source: str, translation: str, src: str | None, trg: str | None) -> bool:
    """Tells whether both sides have numbers, and no generous reading finds one on both.

    Zeros and separators are ignored too, because a scale word may be unknown.
    """
    ours, theirs = _significant_digits(source), _significant_digits(translation)
    if not (ours and theirs and ours.isdisjoint(theirs)):
        return False
    left, right = _all_values(read(source, src)), _all_values(read(translation, trg))
    is_spelled = [
        not values.isdisjoint(set(number_words.values(text, language)) - _ARTICLE)
        for values, text, language in [(left, translation, trg), (right, source, src)]
    ]
    return left.isdisjoint(right) and not any(is_spelled)


def _differences(
    wanted: list[Number], source: str, translation: str, src: str | None, trg: str | None
) -> tuple[set[int], list[Number]]:
    """Returns the positions of the lost numbers in the source, and the added numbers."""
    missing, extra = _unmatched(wanted, read(translation, trg))
    if not missing and not extra:
        return set(), []
    in_source, in_translation = (
        number_words.values(source, src),
        number_words.values(translation, trg),
    )
    if _ARTICLE.isdisjoint(_all_values(wanted)):
        extra = [number for number in extra if number.values != _ARTICLE]

    def outcome(ours: Sequence[Number], theirs: Sequence[Number]) -> tuple[set[int], list[Number]]:
        ours, theirs = _unmatched(ours, theirs)
        # The parts of one number have one position, and so count once.
        lost = {number.start for number in _unexplained(ours, in_translation)}
        return lost, _unexplained(theirs, in_source)

    # Never are both sides split, or 1.10 would equal 10.1.
    outcomes = (
        outcome(missing, extra),
        outcome(_split(missing), extra),
        outcome(missing, _split(extra)),
    )
    return min(outcomes, key=lambda found: len(found[0]) + len(found[1]))


def _all_values(numbers: Sequence[Number]) -> set[Decimal | str]:
    return {value for number in [*numbers, *_split(numbers)] for value in number.values}


def _significant_digits(text: str) -> set[str]:
    found = set()
    for number in re.findall(r"\d+(?:[.,:'\s]\d+)*", text):
        parts = ["".join(str(int(digit)) for digit in part) for part in re.findall(r"\d+", number)]
        found |= {digits.strip("0") or "0" for digits in [*parts, "".join(parts)]}
        if len(parts[0]) == 2 and 12 < int(parts[0]) <= 24:  # 15 Uhr is 3 pm
            found.add(str(int(parts[0]) - 12).strip("0"))
    return found


def _split(numbers: Sequence[Number]) -> list[Number]:
    return [
        number._replace(values=part, is_optional=bool(index) and part == {0})
        if number.parts
        else number
        for number in numbers
        for index, part in enumerate(number.parts or [number.values])
    ]


def _unexplained(numbers: Sequence[Number], spelled: list[Decimal]) -> list[Number]:
    """Returns the numbers that the other side must have, and does not spell out either."""
    words = [Number(0, 0, "", frozenset([value])) for value in spelled[:_MOST_NUMBERS]]
    return _unmatched([number for number in numbers if not number.is_optional], words)[0]


def _unmatched(
    ours: Sequence[Number], theirs: Sequence[Number]
) -> tuple[list[Number], list[Number]]:
    """Returns what a maximum matching of numbers that share a value leaves of each side."""
    if max(len(ours), len(theirs)) > _MOST_NUMBERS:
        return _unequal(ours, theirs), _unequal(theirs, ours)
    ours, theirs = (sorted(side, key=lambda n: n.is_optional) for side in (ours, theirs))
    partners: dict[int, int] = {}  # from an index of theirs to one of ours

    def find_partner(index: int, tried: set[int]) -> bool:
        fitting = [i for i, n in enumerate(theirs) if not n.values.isdisjoint(ours[index].values)]
        for other in sorted(fitting, key=partners.__contains__):
            if other not in tried:
                tried.add(other)
                if other not in partners or find_partner(partners[other], tried):
                    partners[other] = index
                    return True
        return False

    missing = [number for index, number in enumerate(ours) if not find_partner(index, set())]
    return missing, [number for index, number in enumerate(theirs) if index not in partners]


def _unequal(ours: Sequence[Number], theirs: Sequence[Number]) -> list[Number]:
    available, left = Counter(number.values for number in theirs), []
    for number in ours:
        available[number.values] -= 1
        if available[number.values] < 0:
            left.append(number)
    return left
