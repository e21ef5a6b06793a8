"""The table of dropped pairs is safe in a spreadsheet, and reads back as it was."""

import csv

from hypothesis import given
from hypothesis import strategies as st

from mtgraph.config.sections.datasets import Reading
from mtgraph.config.settings.base import LanguagePair
from mtgraph.corpus.formats import delimited, dropped
from mtgraph.corpus.formats.base import ReadStats, Source

TEXT = st.text("=+-@\uff1d'\", ;aä1", min_size=1, max_size=6).map(str.strip).filter(bool)


@given(st.lists(st.tuples(TEXT, TEXT), min_size=1), st.sampled_from([None, "\t", ";"]))
def test_no_cell_is_a_formula_and_every_pair_comes_back(tmp_path_factory, pairs, saved_with):
    path = tmp_path_factory.mktemp("table") / "rescued.tsv"
    rows = [dropped.HEADINGS, *(("file_a", "1", "numbers", "", *pair) for pair in pairs)]
    path.write_text("".join(map(dropped.line_of, rows)), "utf-8-sig")
    cells = list(csv.reader(path.read_text("utf-8-sig").splitlines(), "excel-tab"))
    assert not any(cell.startswith(tuple("=+-@\uff1d")) for row in cells for cell in row)
    if saved_with:  # as a spreadsheet saves it again
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=saved_with).writerows(cells)
    source = Source({"pairs": path}, LanguagePair("en", "de"), Reading(), path.parent, ReadStats())
    assert list(delimited.read(source)) == pairs
