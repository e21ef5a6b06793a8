"""Skips the odd row that cannot be read, and refuses a file in which such rows are the rule."""

from collections.abc import Iterable, Iterator

from mtgraph.corpus.formats.base import ReadStats
from mtgraph.errors import DataError
from mtgraph.text.wording import counted

_TOLERATED_SHARE = 0.01
_MOST_BEFORE_THE_END = 1000  # so that a large file in another format is refused quickly


class BadRows:
    """The rows of one file that were skipped. One is tolerated, or one in a hundred."""

    def __init__(self, stats: ReadStats) -> None:
        self._stats = stats
        self._count = 0
        self._first = ""

    def skip(self, reason: str, where: str, problem: str, rows_read: int) -> None:
        self._stats.skip(reason, where)
        self._count += 1
        self._first = self._first or f"{where}: {problem}"
        if self._count > _MOST_BEFORE_THE_END:
            self.require_few(rows_read)

    def require_few(self, rows_read: int) -> None:
        tolerated = max(1, _TOLERATED_SHARE * rows_read)
        if self._count > tolerated or 0 < rows_read <= 2 * self._count:
            tally = f" ({self._count:,} of {rows_read:,} rows are bad)" if self._count > 1 else ""
            raise DataError(self._first + tally)


def whole_rows(
    rows: Iterable[tuple[int, list[str]]], needed: int, width: int, stats: ReadStats, path: str
) -> Iterator[tuple[int, list[str]]]:
    """Yield the numbered rows that have at least `needed` cells, and no text beyond `width`.

    A short row may be a piece of a segment that has a line end inside. The rest of that segment is
    then in the row before or after it, so those are skipped too.
    """
    bad_rows, count = BadRows(stats), 0
    held, is_after_short, first_short = None, False, ""
    for count, (line, cells) in enumerate(rows, 1):
        is_short = len(cells) < needed
        if held and is_short:
            stats.skip("beside-a-short-row", f"{path}:{held[0]}")
        elif held:
            yield held
        held = None
        if is_short or (len(cells) > width and "".join(cells[width:]).strip()):
            where = f"{path}:{line}"
            problem = (
                f"{counted(len(cells), 'column')} where {width} were expected; "
                "a delimiter or a line end inside a segment makes the pair ambiguous"
            )
            if is_short and not first_short:
                first_short = f"{where}: {problem}"
            reason = "too-few-columns" if is_short else "too-many-columns"
            bad_rows.skip(reason, where, problem, count)
        elif is_after_short:
            stats.skip("beside-a-short-row", f"{path}:{line}")
        else:
            held = line, cells
        is_after_short = is_short
    bad_rows.require_few(count)
    if first_short and count * _TOLERATED_SHARE < 1:  # Three rows are too much of so small a file.
        raise DataError(first_short)
    if is_after_short:
        raise DataError(f"{where}: {problem}; the file may have been cut off")
    if held:
        yield held
