"""The table that `mtgraph dropped` writes, and that a user may edit and give back as a dataset.

A spreadsheet runs a cell that starts like a formula, so such a cell gets an apostrophe in front.
"""

import re
from collections.abc import Iterable

from mtgraph.corpus.text import one_line

HEADINGS = ("dataset", "line", "reason", "score", "source", "target")
# Apostrophes that the text had already get one more, so that removing one always restores it.
_FORMULA = re.compile(r"'*\s*[-+=@\uff0d\uff0b\uff1d\uff20]")


def line_of(cells: Iterable[str]) -> str:
    return "\t".join(map(_written, cells)) + "\n"


def _written(text: str) -> str:
    text = one_line(text)
    if _FORMULA.match(text):
        return f"'{text}"
    # A quotation mark anywhere else is plain text, to spreadsheets and to `cut` alike.
    return '"' + text.replace('"', '""') + '"' if text.startswith('"') else text


def are_its_headings(cells: Iterable[str]) -> bool:
    """The user may have removed the columns of numbers, or added others."""
    return {"reason", "source", "target"} <= {cell.strip() for cell in cells}


def restored(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
