"""Rows that state their own languages in two further columns: `English,German,Hello,Hallo`."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from mtgraph.config.settings.base import LanguagePair
from mtgraph.corpus.formats import headings

_FEWEST_COLUMNS = 4
_FEWEST_EQUAL_ROWS = 3
_KNOWN_SHARE = 0.6  # of the labels, for some may be such as "Detect language"


@dataclass(frozen=True)
class Labelled:
    """The positions of two languages, and of the two texts that are in them."""

    labels: tuple[int, int]
    texts: tuple[int, int]

    def positions(self, cells: Sequence[str], ours: LanguagePair) -> tuple[int, int] | None:
        """Return where this row has its source and its target, or None for other languages."""
        first, second = (cells[index] if index < len(cells) else "" for index in self.labels)
        side = headings.side_of_source(first, second, ours.src, ours.trg)
        return None if side is None else (self.texts[side], self.texts[1 - side])


def find(
    heading: Sequence[str] | None,
    rows: Sequence[Sequence[str]],
    columns: Sequence[int | str] | None,
    ours: LanguagePair,
) -> Labelled | None:
    """Recognise such a table by its first rows. Raise HeadingError if its texts are unclear."""
    width = min(map(len, [*rows, *([heading] if heading else [])]), default=0)
    if not rows or width < _FEWEST_COLUMNS:
        return None
    if not (named := _label_columns(heading, list(dict.fromkeys(map(tuple, rows))), width, ours)):
        return None
    first, second = named
    if not heading and not any(headings.is_label(rows[0][index], ours) for index in named):
        return None  # The first row is the headings.

    titles = [heading[i] if heading and i not in named else "" for i in range(width)]
    by_title = headings.find(titles, ours) if heading and not columns else None
    texts = headings.named(heading or titles, columns) if columns else by_title
    if columns and (not texts or set(texts) & set(named)):
        return None
    if texts and all(headings.is_label(titles[index], ours) for index in texts):
        return None  # The headings name the languages, so the labels say something else.
    others = [i for i in range(width) if i not in named and any(row[i].strip() for row in rows)]
    if not texts and len(others) != 2:
        raise headings.HeadingError(
            f"columns {first + 1} and {second + 1} name languages, and hold no text"
        )
    if heading and by_title and (roles := headings.find([heading[i] for i in named], ours)):
        return Labelled((named[roles[0]], named[roles[1]]), by_title)
    left, right = sorted(texts or others)
    return Labelled((first, second), (left, right))


def require_texts(
    heading: Sequence[str],
    rows: Sequence[Sequence[str]],
    chosen: tuple[int, int],
    ours: LanguagePair,
) -> None:
    """Raise HeadingError if two columns such as `src_lang` and `tgt_lang` were taken for texts."""
    if len(heading) <= 2 or not all(headings.is_about_language(heading[i]) for i in chosen):
        return
    cells = [row[index] for row in rows for index in chosen if index < len(row)]
    if cells and 2 * sum(headings.is_label(cell, ours) for cell in cells) >= len(cells):
        first, second = (heading[index] for index in chosen)
        raise headings.HeadingError(f"{first} and {second} name languages, and hold no text")


def _label_columns(
    heading: Sequence[str] | None, rows: Sequence[Sequence[str]], width: int, ours: LanguagePair
) -> tuple[int, int] | None:
    def holds_labels(index: int) -> bool:
        cells = [row[index] for row in rows]
        known = {cell for cell in set(cells) if headings.is_label(cell, ours)}
        return sum(cell in known for cell in cells) >= _KNOWN_SHARE * len(cells)

    # Text can look like a label, as "no" and "it" do, so more than the look is needed.
    candidates = list(itertools.combinations(filter(holds_labels, range(width)), 2))
    stated = {pair: {(row[pair[0]], row[pair[1]]) for row in rows} for pair in candidates}
    for pair in candidates:
        if any(
            headings.side_of_source(*two, ours.src, ours.trg) is not None for two in stated[pair]
        ):
            return pair
    for pair in (pair for pair in candidates if any(a != b for a, b in stated[pair])):
        is_constant = len(stated[pair]) == 1 and len(rows) >= _FEWEST_EQUAL_ROWS
        is_titled = heading and all(headings.is_about_language(heading[index]) for index in pair)
        if is_titled or (is_constant and not heading):
            return pair
    return None
