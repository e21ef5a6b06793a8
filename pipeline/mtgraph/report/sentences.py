"""The single sentences behind the scores: by group, by fault, and by how much they changed."""

import difflib
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mtgraph.config.measures import FAULTS
from mtgraph.report.content import TestSet

_LENGTHS = [0, 25, 50, 100, 200]  # characters of the source
_CLOSENESS = [0, 30, 50, 70, 90]
_CHANGES_SHOWN = 5
_FAULTS_SHOWN = 2
_LONGEST_SHOWN = 600
_SAMPLES, _SAMPLE_LENGTHS = 4, range(25, 70)
# Scripts without spaces are compared by the character.
_TOKEN = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]|[^\s\u0e00-\u0eff\u3040-\u9fff]+|\s+")

Marked = list[tuple[str, bool]]  # pieces of a text, and whether the other text lacks each


class Group(NamedTuple):
    title: str
    size: int
    scores: list[float]  # chrF, for each of the set's systems


class Change(NamedTuple):
    gain: float
    source: str
    reference: str
    before: Marked
    after: Marked


class Fault(NamedTuple):
    title: str
    source: str
    translation: str


def by_length(test: TestSet) -> list[Group]:
    return list(_groups(test, [len(source) for source, _ in test.pairs], _LENGTHS))


def by_closeness(test: TestSet) -> list[Group]:
    return list(_groups(test, test.closeness, _CLOSENESS))


def _groups(test: TestSet, values: Sequence[float], edges: list[int]) -> Iterator[Group]:
    for low, high in itertools.pairwise([*edges, np.inf]):
        if (rows := (low <= np.array(values)) & (np.array(values) < high)).any():
            title = f"{low} or more" if high == np.inf else f"{low} to {high - 1}"
            scores = [system.measured.score("chrf", rows) for system in test.systems]
            yield Group(title, int(rows.sum()), scores)


def changes(test: TestSet, before: str, after: str, sign: int) -> list[Change]:
    """Returns the sentences whose chrF rose most or, with a `sign` of -1, fell most."""
    old, new = test[before], test[after]
    gains = new.measured.sentence_scores("chrf") - old.measured.sentence_scores("chrf")
    largest = np.argsort(-sign * gains, kind="stable")[:_CHANGES_SHOWN]
    found = []
    for index in largest[sign * gains[largest] > 0]:
        source, reference = map(cut, test.pairs[index])
        both = marked(old.translations[index], new.translations[index])
        found.append(Change(gains[index], source, reference, *both))
    return found


def samples(test: TestSet, model: str) -> list[tuple[str, str]]:
    """Returns a few sources that fit on a line, with their translations. No score chooses them."""
    both = zip((source for source, _ in test.pairs), test[model].translations, strict=True)
    fitting = [(source, cut(text)) for source, text in both if len(source) in _SAMPLE_LENGTHS]
    return fitting[:: max(1, len(fitting) // _SAMPLES)][:_SAMPLES]


def faults(test: TestSet, model: str) -> list[Fault]:
    system = test[model]
    return [
        Fault(fault.title, cut(test.pairs[index][0]), cut(system.translations[index]))
        for name, fault in FAULTS.items()
        if name in system.measured.statistics
        for index in np.flatnonzero(system.measured.statistics[name][:, 0])[:_FAULTS_SHOWN]
    ]


def marked(first: str, second: str) -> tuple[Marked, Marked]:
    old, new = (_TOKEN.findall(cut(text)) for text in (first, second))
    edits = difflib.SequenceMatcher(str.isspace, old, new, autojunk=False).get_opcodes()
    return (
        [("".join(old[a:b]), tag != "equal") for tag, a, b, _, _ in edits if b > a],
        [("".join(new[a:b]), tag != "equal") for tag, _, _, a, b in edits if b > a],
    )


def cut(text: str) -> str:
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}…"
