"""Finds a preference's source, chosen and rejected translation among headings or keys.

A post-edit is a preference too: its correction is chosen, and the machine's output is rejected.
"""

import re
from collections.abc import Iterator, Sequence

from mtgraph.corpus.formats.base import ReadStats
from mtgraph.corpus.segments import Pair
from mtgraph.errors import DataError

# Headings are compared by their letters and digits, in lower case.
_NAMES = {
    "source": "source sourcetext src prompt input inputtext original",
    "chosen translation": "chosen preferred correction corrected postedit postedited pe",
    "rejected translation": "rejected mt mtoutput output machine machineoutput machinetranslation",
}
_NAMES_SHOWN = 8
_ADVICE = (
    "give your own names in this order: {name: file_..., columns: [SOURCE, CORRECTION, OUTPUT]}, "
    "where the correction is the chosen translation"
)


def find(
    headings: Sequence[str], columns: Sequence[int | str] | None, where: str
) -> list[int] | None:
    """Return the three positions, or None if one of them is lacking."""
    wanted = [[_plain(str(c))] for c in columns] if columns else map(str.split, _NAMES.values())
    found = [[n for n, cell in enumerate(headings) if _plain(cell) in names] for names in wanted]
    if not all(found):
        return None
    for role, positions in zip(_NAMES, found, strict=True):
        if len(positions) > 1:
            names = " and ".join(repr(headings[position]) for position in positions)
            raise DataError(f"{where}: {names} could each be the {role}; {_ADVICE}")
    return [position for [position] in found]


def not_found(
    headings: Sequence[str], columns: Sequence[int | str] | None, where: str
) -> DataError:
    expected = "prompt, chosen and rejected, or source, output and correction"
    expected = ", ".join(map(str, columns)) if columns else expected
    seen = ", ".join(repr(heading[:30]) for heading in headings[:_NAMES_SHOWN]) or "none"
    return DataError(f"{where}: expected the names {expected}, but found {seen}; {_ADVICE}")


def pairs_of(texts: Sequence[str], stats: ReadStats, where: str) -> Iterator[Pair]:
    """Yield the two pairs of a preference, or none if it prefers nothing.

    An empty correction usually means that the output was right, so it is never the chosen one.
    """
    source, chosen, rejected = texts
    if not (source.strip() and chosen.strip()):
        stats.skip("without a source or a chosen translation", where)
    elif chosen == rejected:
        stats.skip("with equal candidates", where)
    else:
        yield from ((source, chosen), (source, rejected))


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading).casefold()
