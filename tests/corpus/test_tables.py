"""Tables give the text that their authors see, in the right columns."""

import datetime
import importlib
import io
import json
import zipfile
from decimal import Decimal

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtgraph.config import file_names, registry
from mtgraph.config.sections.datasets import Reading
from mtgraph.config.settings.base import LanguagePair
from mtgraph.corpus.formats import aligned, cell_formats, column_languages, delimited
from mtgraph.corpus.formats.base import ReadStats, Source
from mtgraph.errors import DataError
from support.packing import zipped

MAY = datetime.datetime(2024, 5, 1, 14, 5, 9)
SENTENCES = [
    ("The weather will be fine tomorrow morning.", "Das Wetter wird morgen früh schön sein."),
    ("Please close the window when you leave.", "Bitte schließen Sie das Fenster, wenn Sie gehen."),
    ("We have not yet received your payment.", "Wir haben Ihre Zahlung noch nicht erhalten."),
    ("The children are playing in the garden.", "Die Kinder spielen draußen im Garten."),
    ("This train does not stop at every station.", "Dieser Zug hält nicht an jedem Bahnhof."),
    ("She would like to learn another language.", "Sie möchte eine weitere Sprache lernen."),
]


def read_file(path, content, languages=("en", "de"), **options):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    module = importlib.import_module(registry.FORMATS[file_names.format_of(path.name)].module)
    pair, stats = LanguagePair(*languages), ReadStats()
    source = Source({"pairs": path}, pair, Reading(**options), path.parent, stats)
    return list(module.read(source)), dict(stats.skipped)


@pytest.fixture
def read(tmp_path):
    return lambda name, *arguments, **options: read_file(tmp_path / name, *arguments, **options)


def tsv(rows):
    return "".join("\t".join(row) + "\n" for row in rows)


def workbook(rows, formats=()):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for cell, number_format in dict(formats).items():
        book.active[cell].number_format = number_format
    book.save(content)
    return content.getvalue()


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (-1200.0, "General", "-1200"),
        (7, "@", "7"),
        (0.285, "0%", "29%"),
        (0.5, "#.00", ".50"),
        (7, "000", "007"),
        (1234567.891, "#,##0.00", "1,234,567.89"),
        (1234567, '0.0,," M"', "1.2 M"),
        (-5, '"$"#,##0_);[Red]\\("$"#,##0\\)', "($5)"),
        (-5.5, "#,##0.00\\ [$€-407]", "-5.50 €"),
        (0, '_-* #,##0_-;\\-* #,##0_-;_-* "-"??_-;_-@_-', "-"),
        (5551234567, "[<=9999999]###\\-####;\\(###\\)\\ ###\\-####", "(555) 123-4567"),
        (99999, "0.00E+00", "1.00E+05"),
        (1.75, "# ?/?", "1 3/4"),
        (MAY, "mmm d", "May 1"),
        (MAY, "dd\\.mm\\.yyyy\\ hh:mm;@", "01.05.2024 14:05"),
        (MAY, "[$-409]dddd, mmmm d, yy", "Wednesday, May 1, 24"),
        (MAY.time(), "h:mm:ss AM/PM", "2:05:09 PM"),
        (datetime.timedelta(hours=26, minutes=3), "[h]:mm", "26:03"),
    ],
)
def test_a_cell_is_what_the_sheet_shows(value, number_format, text):
    assert cell_formats.shown(value, number_format) == text


@given(st.integers(-(10**13), 10**13))
def test_an_amount_keeps_its_value(cents):
    assert cell_formats.shown(cents / 100, "#,##0.00") == f"{Decimal(cents).scaleb(-2):,}"


@given(
    st.floats() | st.datetimes(max_value=MAY), st.text('0#?,.%;/E+"\\_[]$<=1ymdhs@ ', max_size=12)
)
def test_any_number_format_gives_text_or_is_unknown(value, number_format):
    try:
        text = cell_formats.shown(value, number_format)
    except cell_formats.UnknownFormatError:
        return
    assert text == text.strip()


def test_typed_cells(read):
    rows = [("en", "de"), (0.5, "50 %"), ("Price", "#N/A"), (True, "WAHR"), ("May", MAY)]
    content = workbook(rows, {"A2": "0%", "B5": "[$-407]mmmm"})
    skipped = {"error-cells": 1, "unknown-number-format": 1}
    assert read("a.xlsx", content) == ([("50%", "50 %"), ("TRUE", "WAHR")], skipped)
    assert read("a.csv", "en,de\nPrice,#N/A\n#N/A,#NV\n") == ([("#N/A", "#NV")], {"error-cells": 1})


def test_a_row_far_beyond_the_last_is_refused(read):
    with zipfile.ZipFile(io.BytesIO(workbook([("en", "de"), ("a", "b")]))) as book:
        parts = {name: book.read(name).decode() for name in book.namelist()}
    far = {name: text.replace('row r="2"', 'row r="2000000000"') for name, text in parts.items()}
    with pytest.raises(DataError, match="beyond Excel's last"):
        read("a.xlsx", zipped(far))


LABELLED = [("en", "de", "Hello", "Hallo"), ("de", "en", "Danke", "Thanks"), ("en", "fr", "A", "B")]
KEYS = ("src_lang", "tgt_lang", "sentence1", "sentence2")
NAMES = {"en": "English", "de": "German", "fr": "French"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", "\n".join(json.dumps(dict(zip(KEYS, r, strict=True))) for r in LABELLED)),
        ("a.tsv", tsv([KEYS, *LABELLED])),
        ("a.tsv", tsv([("source_lang", "target_lang", "source", "target"), *LABELLED])),
        ("a.xlsx", workbook([[NAMES.get(cell, cell) for cell in row] for row in LABELLED])),
    ],
    ids=["records", "headings", "roles", "phrasebook"],
)
def test_columns_that_name_languages_are_not_the_texts(read, name, content):
    expected = [("Hello", "Hallo"), ("Thanks", "Danke")], {"other-languages": 1}
    assert read(name, content) == read(name, content, columns=[3, 4]) == expected


def test_a_title_or_an_unknown_label_costs_no_labelled_row(read):
    rows = [("Phrasebook",), ("Exported:", "May"), *LABELLED[:2], ("Detect", "de", "A", "B")]
    skipped = {"above-the-headings": 2, "other-languages": 1}
    assert read("a.xlsx", workbook(rows)) == ([("Hello", "Hallo"), ("Thanks", "Danke")], skipped)
    records = [dict(zip(KEYS, row, strict=True)) for row in [(None, "de", "A", "B"), LABELLED[0]]]
    assert read("a.json", json.dumps(records)) == ([("Hello", "Hallo")], {"ambiguous-fields": 1})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "src_lang,tgt_lang,text\nen,de,Hello\n"),
        ("a.jsonl", '{"src_lang": "en", "tgt_lang": "de", "text": "Hello"}'),
        ("a.csv", "English,German,Hello,Hallo\n"),
    ],
)
def test_languages_without_clear_texts_are_refused(read, name, content):
    with pytest.raises(DataError, match="`columns"):
        read(name, content)


@given(st.integers(1, 98), st.sampled_from(["two\nlines\tzwei", "two\tzwei\nZeilen"]))
def test_a_line_end_inside_a_segment_gives_no_wrong_pair(tmp_path_factory, place, broken):
    lines = ["yes\tja"] * 100
    lines[place] = broken
    path = tmp_path_factory.mktemp("broken") / "a.tsv"
    skipped = {"too-few-columns": 1, "beside-a-short-row": 2}
    assert read_file(path, "\n".join(lines)) == ([("yes", "ja")] * 98, skipped)
    with pytest.raises(DataError, match="cut off"):
        read_file(path, "yes\tja\n" * 100 + "ye")


def test_a_single_row_that_names_languages_is_not_lost(read):
    with pytest.raises(DataError, match="`columns"):
        read("a.csv", "src_lang,tgt_lang,a,b,c\nen,de,Hello,Hallo,formal\n")
    assert read("a.csv", "English,German,Hello,Hallo\n", columns=[3, 4])[0] == [("Hello", "Hallo")]


def test_a_row_of_data_that_looks_like_headings_is_not_lost(read):
    rows = [("Save", "Speichern"), ("English", "Deutsch"), ("Close", "Schließen")]
    with pytest.raises(DataError, match=r"a\.tsv:2: .*`columns: \[1, 2\]`"):
        read("a.tsv", tsv(rows))
    assert read("a.tsv", tsv(rows), columns=[1, 2]) == (rows, {})
    below = read("a.tsv", tsv(rows), columns=["English", "Deutsch"])
    assert below == read("a.tsv", tsv([("Exported:", "May"), *rows[1:]]))
    assert below == (rows[2:], {"above-the-headings": 1})


def test_a_table_the_wrong_way_round_is_refused(read):
    with pytest.raises(DataError, match=r"column 1 is in en .*`columns: \[2, 1\]`"):
        read("a.tsv", tsv(SENTENCES), ("de", "en"))
    turned, _ = read("a.tsv", tsv(SENTENCES), ("de", "en"), columns=[2, 1])
    assert turned == [pair[::-1] for pair in SENTENCES]


@given(st.lists(st.sampled_from(SENTENCES)), st.tuples(st.text(), st.text()))
def test_a_sound_table_is_never_taken_for_swapped(pairs, noise):
    one_turned = [SENTENCES[0][::-1], noise, *pairs]
    assert not column_languages.are_swapped(one_turned, LanguagePair("en", "de"))


@given(st.integers(1, 12), st.sampled_from(['say "no"', "two\nlines", "a\ttab"]))
def test_excels_quoting_is_found_however_late(tmp_path_factory, plain_rows, cell):
    rows = [("yes", "ja")] * plain_rows
    quoted = '"' + cell.replace('"', '""') + '"'
    path = tmp_path_factory.mktemp("late") / "a.tsv"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "_SAMPLE_LINES", 4)
        assert read_file(path, tsv([*rows, (quoted, "nein")]))[0] == [*rows, (cell, "nein")]
        assert read_file(path, tsv([*rows, ('"No" is', "nein")]))[0][-1][0] == '"No" is'


@given(st.lists(st.sampled_from(["a", ""]), max_size=4), st.integers(0, 3), st.permutations("ab"))
def test_blank_lines_at_the_end_of_one_aligned_file(tmp_path_factory, lines, blanks, names):
    folder, text = tmp_path_factory.mktemp("aligned"), "".join(f"{line}\n" for line in lines)
    (folder / "a").write_text(text)
    (folder / "b").write_text(text + "\n" * blanks)
    paths = [folder / name for name in names]
    assert list(aligned.read_files(*paths)) == [(line, line) for line in lines]
    (folder / "b").write_text(text + "\n" * blanks + "more\n")
    with pytest.raises(DataError, match=f"b has {len(lines) + blanks + 1}"):
        list(aligned.read_files(*paths))


@pytest.mark.parametrize(
    ("name", "good", "bad", "reason"),
    [
        ("a.tsv", "a\tb", "x\ty\tz", "too-many-columns"),
        ("a.jsonl", '{"en": "a", "de": "b"}', '{"en": "a', "not-json"),
        ("a.jsonl", '{"en": "a", "de": "b"}', "7", "not-an-object"),
        ("a.jsonl", '{"en": "a", "de": "b"}', '{"en": "\\ud800", "de": "b"}', "not-text"),
    ],
)
def test_one_bad_row_is_skipped_but_many_refuse_the_file(read, name, good, bad, reason):
    assert read(name, "\n".join([good, bad, good])) == ([("a", "b")] * 2, {reason: 1})
    with pytest.raises(DataError, match=r":31: .*2 of 33 rows"):
        read(name, "\n".join([good] * 30 + [bad, bad, good]))
