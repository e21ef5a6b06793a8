"""Skips the odd row that cannot be read, and refuses a file in which such rows are the rule."""

from mtgraph.corpus.formats.base import ReadStats
from mtgraph.errors import DataError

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
