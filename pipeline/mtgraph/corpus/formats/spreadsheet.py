"""Excel workbooks. Every sheet that has the two columns is read."""

import zipfile
from collections.abc import Iterator

import openpyxl
from openpyxl.utils.escape import unescape

from mtgraph.corpus import compression
from mtgraph.corpus.formats import table
from mtgraph.corpus.formats.base import Source
from mtgraph.corpus.segments import Pair
from mtgraph.errors import DataError
from mtgraph.tools import archives


def read(source: Source) -> Iterator[Pair]:
    path = compression.uncompressed(source.path, source.scratch)
    archives.open_zip(path, str(source.path)).close()
    try:
        with path.open("rb") as file:  # by its path, openpyxl would judge it by its name
            yield from _sheets(openpyxl.load_workbook(file, read_only=True, data_only=True), source)
    except (KeyError, OSError, SyntaxError, ValueError, zipfile.BadZipFile) as error:
        raise DataError(
            f"{source.path}: not an xlsx workbook, or a damaged one ({error})"
        ) from None


def _sheets(workbook: openpyxl.Workbook, source: Source) -> Iterator[Pair]:
    tables = {}
    for sheet in workbook.worksheets:
        sheet.reset_dimensions()  # some programs state a wrong size, which would hide rows
        tables[f"{source.path} ({sheet.title})"] = sheet

    def rows(where: str) -> Iterator[table.Row]:
        for line, values in enumerate(tables[where].iter_rows(values_only=True), 1):
            yield line, ["" if value is None else unescape(str(value)) for value in values]

    starts, errors = {}, []
    for where in tables:
        try:
            if top := table.top_of(rows(where)):
                starts[where], _ = table.locate(top, source, where)
        except table.NoColumnsError as error:
            errors.append(error)
    if errors and not starts:
        raise errors[0]
    # Beside a sheet with headings, two columns without any are more likely notes than pairs.
    chosen = [where for where, start in starts.items() if start] or list(starts)
    if others := len(starts) + len(errors) - len(chosen):
        source.stats.skipped["other-sheets"] += others
    for where in chosen:
        yield from table.pairs(rows(where), source, where, is_ragged=True)
