"""Takes pairs from the rows of a table, which may have a title, headings and further columns."""

import itertools
import statistics
from collections.abc import Iterable, Iterator

from mtgraph.corpus.formats import headings
from mtgraph.corpus.formats.base import Source
from mtgraph.corpus.segments import Pair
from mtgraph.errors import DataError
from mtgraph.text.wording import counted

Row = tuple[int, list[str]]  # its line in the file, and its cells

ROWS_SEARCHED = 20  # for the headings, below a title
_PAIRS_ABOVE_HEADINGS = 4  # such as "Exported:", "May"
_SET_COLUMNS = "say which are source and target, as in `columns: [1, 2]`"


class NoColumnsError(DataError):
    pass


def pairs(
    rows: Iterable[Row], source: Source, where: str, is_ragged: bool = False
) -> Iterator[Pair]:
    """Yields the pairs. With `is_ragged`, rows may differ in length, as in a spreadsheet."""
    filled = _without_blanks(rows)
    if not (top := top_of(filled)):
        return
    start, (src, trg) = locate(top, source, where)
    heading = top[start - 1][1] if start else None
    if start > 1:
        source.stats.skipped["above-the-headings"] += start - 1
    # A tab or a line end inside a segment shows as a row of another length.
    width = max(src, trg) + 1
    if heading or source.reading.columns:
        width = statistics.mode(len(cells) for _, cells in top[max(start - 1, 0) :])

    for line, cells in itertools.chain(top[start:], filled):
        if not is_ragged and (len(cells) <= max(src, trg) or _width(cells) > width):
            raise DataError(
                f"{where}:{line}: {counted(len(cells), 'column')} where {width} were "
                "expected; a delimiter or a line end inside a segment makes the pair ambiguous"
            )
        cells += [""] * (max(src, trg) + 1 - len(cells))
        if heading and (cells[src], cells[trg]) == (heading[src], heading[trg]):
            source.stats.skipped["repeated-headings"] += 1
        elif cells[src].strip() and cells[trg].strip():
            yield cells[src], cells[trg]
        else:
            source.stats.skipped["one-side-missing"] += 1


def top_of(rows: Iterable[Row]) -> list[Row]:
    return list(itertools.islice(_without_blanks(rows), ROWS_SEARCHED))


def locate(top: list[Row], source: Source, where: str) -> tuple[int, tuple[int, int]]:
    """Returns the index of the first row of data, and the positions of source and target."""
    columns = source.reading.columns
    for index, (line, cells) in enumerate(top):
        try:
            found = _as_headings(cells, source)
        except headings.HeadingError as error:
            raise NoColumnsError(f"{where}:{line}: {error}; {_SET_COLUMNS}") from None
        if found:
            return index + 1, found
        # Below some rows that look like data, a pair such as "English", "Deutsch" is data too.
        if sum(_is_pair(cells) for _, cells in top[: index + 1]) == _PAIRS_ABOVE_HEADINGS:
            break

    widest = max((cells for _, cells in top), key=len)
    if columns and all(isinstance(column, int) for column in columns):
        if found := headings.named(widest, columns):
            return 0, found
        raise NoColumnsError(f"{where} has only {len(widest)} columns")
    if columns:
        raise NoColumnsError(f"{where}: no row has the headings {columns[0]} and {columns[1]}")
    used = sorted({i for _, cells in top for i, cell in enumerate(cells) if cell.strip()})
    if len(used) != 2:
        shown = ", ".join(repr(cell[:20]) for cell in widest[:6])
        line = next(line for line, cells in top if cells is widest)
        raise NoColumnsError(
            f"{where}:{line}: {counted(len(used), 'column')} ({shown}), "
            f"and no headings that name {source.languages.src} and {source.languages.trg}; "
            f"{_SET_COLUMNS}"
        )
    return 0, (used[0], used[1])


def _as_headings(cells: list[str], source: Source) -> tuple[int, int] | None:
    columns = source.reading.columns
    if not columns:
        return headings.find(cells, source.languages)
    chosen = headings.named(cells, columns)
    if not chosen or any(isinstance(column, str) for column in columns):
        return chosen
    # Positions leave it open whether there are headings.
    are_headings = headings.are_headings([cells[index] for index in chosen], source.languages)
    return chosen if are_headings else None


def _without_blanks(rows: Iterable[Row]) -> Iterator[Row]:
    return filter(lambda row: "".join(row[1]).strip(), rows)


def _is_pair(cells: list[str]) -> bool:
    return sum(bool(cell.strip()) for cell in cells) >= 2


def _width(cells: list[str]) -> int:
    """Counts a row's cells, without the empty ones at its end."""
    return next((index for index in range(len(cells), 0, -1) if cells[index - 1].strip()), 0)
