"""Files as people save them give the same pairs as clean ones, or say what is wrong."""

import bz2
import csv
import gzip
import importlib
import io
import json
import lzma
from xml.sax.saxutils import escape

import openpyxl
import polars as pl
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from mtgraph.config import registry
from mtgraph.config.sections.datasets import Reading
from mtgraph.config.settings.base import LanguagePair
from mtgraph.corpus.formats.base import ReadStats, Source
from mtgraph.corpus.text import one_line
from mtgraph.errors import DataError
from support.packing import zipped

PAIRS = [
    ("Size, in all", "Größe, insgesamt"),
    ('He said "no"', 'Er sagte "nein"'),
    ("<b>%d</b> files; more", "<b>%d</b> Dateien; mehr"),
    ("null", "NA"),
    ("=1+1", "007"),
]


def read(path, languages=("en", "de"), **options):
    [format_] = [f for f in registry.FORMATS.values() if path.suffix in f.suffixes]
    reading = Reading(**dict.fromkeys(Reading.__struct_fields__) | options)
    scratch = path.parent / "scratch"
    scratch.mkdir(exist_ok=True)
    source = Source({"pairs": path}, LanguagePair(*languages), reading, scratch, ReadStats())
    pairs = importlib.import_module(format_.module).read(source)
    return [(one_line(src), one_line(trg)) for src, trg in pairs]


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def raw_tsv(rows):
    return "".join("\t".join(row) + "\n" for row in rows)


def workbook(rows):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for cell in (cell for row in book.active.iter_rows() for cell in row if cell.data_type == "f"):
        cell.data_type = "s"
    book.save(content)
    return content.getvalue()


def parquet(**columns):
    content = io.BytesIO()
    pl.DataFrame(columns).write_parquet(content)
    return content.getvalue()


def memory(units, prologue=""):
    body = "".join(
        f'<tu><tuv xml:lang="DE-DE"><seg>{trg}</seg></tuv>'
        f'<tuv xml:lang="EN-US"><seg>{src}</seg></tuv></tu>\n'
        for src, trg in units
    )
    return f'{prologue}<tmx version="1.4"><body>\n{body}</body></tmx>'


def escaped(pairs):
    return [(escape(src), escape(trg)) for src, trg in pairs]


HEADED = [("English", "German"), *PAIRS]
UNTIDY = [
    ["Glossary, final"],
    [],
    ["ID", "Deutsch", "Notes", "English (US)"],
    *(row for i, (s, t) in enumerate(PAIRS) for row in ([str(i), t, "ok", s], ["", "", "", ""])),
]
SOURCES, TARGETS = map(list, zip(*PAIRS, strict=True))
SAVED = {
    "raw.tsv": raw_tsv(PAIRS),
    "quoted.tsv": table(HEADED, delimiter="\t"),
    "unicode-text.tsv": raw_tsv(HEADED).encode("utf-16"),
    "plain.csv": table(PAIRS),
    "marked.csv": table([("en", "de"), *PAIRS]).encode("utf-8-sig"),
    "semicolons.csv": table([("source", "target"), *PAIRS], delimiter=";"),
    "hinted.csv": "sep=;\r\n" + table(HEADED, delimiter=";"),
    "untidy.csv": table(UNTIDY),
    "untidy.xlsx": workbook(UNTIDY),
    "flat.jsonl": "".join(json.dumps({"de": t, "en": s}) + "\n\n" for s, t in PAIRS),
    "hub.jsonl": "\n".join(json.dumps({"translation": {"en": s, "de": t}}) for s, t in PAIRS),
    "flat.parquet": parquet(id=range(5), deu_Latn=TARGETS, eng_Latn=SOURCES),
    "hub.parquet": parquet(translation=[{"de": t, "en": s} for s, t in PAIRS]),
    "memory.tmx": memory(escaped(PAIRS)),
    "legacy.tmx": memory(escaped(PAIRS), '<?xml version="1.0" encoding="cp1252"?>').encode(
        "cp1252"
    ),
    "moses.zip": zipped({"A.de-en.en": "\n".join(SOURCES), "../A.de-en.de": "\n".join(TARGETS)}),
}


@pytest.mark.parametrize("name", SAVED)
def test_each_way_of_saving_gives_the_same_pairs(saved, name):
    content = saved(name, SAVED[name]).read_bytes()
    for compress in (bytes, gzip.compress, zstandard.compress, lzma.compress, bz2.compress):
        assert read(saved(name, compress(content))) == PAIRS


@pytest.mark.parametrize(
    ("name", "content", "message", "cure"),
    [
        ("a.csv", table(PAIRS).encode("cp1252"), r"a\.csv:1: .*`encoding", {"encoding": "cp1252"}),
        ("a.tsv", raw_tsv(PAIRS).encode("utf-16-le"), "`encoding", {"encoding": "utf-16-le"}),
        ("a.tsv", raw_tsv([("7", *p) for p in PAIRS]), "3 columns.*`columns", {"columns": [2, 3]}),
        (
            "a.csv",
            table([("French", "Spanish"), *PAIRS]),
            "French, Spanish|Spanish",
            {"columns": ["french", "spanish"]},
        ),
        (
            "a.jsonl",
            "\n".join(json.dumps({"a": s, "b": t}) for s, t in PAIRS),
            r"a\.jsonl:1: .*`columns",
            {"columns": ["a", "b"]},
        ),
    ],
    ids=["code-page", "unmarked-utf-16", "no-headings", "other-languages", "other-keys"],
)
def test_what_is_ambiguous_names_the_setting_that_resolves_it(saved, name, content, message, cure):
    with pytest.raises(DataError, match=message):
        read(saved(name, content))
    assert read(saved(name, content), **cure) == PAIRS


BOMB = '<!DOCTYPE tmx [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]>'
REFUSED = {
    "declared.tmx": ('<?xml version="1.0" encoding="no-such"?><tmx/>', r'tmx:1: .*"no-such"'),
    "declared.po": ('msgid ""\nmsgstr "Content-Type: a; charset=no-such"', r'po:1: .*"no-such"'),
    "short.tsv": ("a\tb\n\nx\nc\td\n", r"tsv:3: 1 column where 2"),
    "long.tsv": ("a\tb\n\nx\ty\tz\nc\td\te\n", r"tsv:3: 3 columns"),
    "open-quote.csv": ('en,de\na,b\n"c,d\ne,f\n', r"csv:3: a quotation mark opens"),
    "endless.tsv": ("a\t" + "b" * 17_000_000, r"tsv:1: .*characters"),
    "cut.jsonl": ('{"en": "a", "de": "b"}\n{"en": "c', r"jsonl:2: "),
    "cut.parquet": (SAVED["flat.parquet"][:-20], r"cut\.parquet"),
    "cut.xlsx": (SAVED["untidy.xlsx"][:-40], r"cut\.xlsx"),
    "cut.tmx": (SAVED["memory.tmx"][:-20], r"tmx:\d: not well-formed"),
    "entities.tmx": (memory([("&b;", "x")], BOMB), "declares the entity a"),
    "deep.tmx": (memory([("<hi>" * 200, "x")]), "nested more than 100"),
    "french.tmx": (SAVED["memory.tmx"].replace("DE-DE", "fr"), "its languages are EN-US, fr"),
    "bomb.zip": (zipped({"a.en": "a" * 70_000_000, "a.de": "b"}), "expand"),
    "uneven.zip": (zipped({"a.en": "a\nb", "a.de": "c"}), r"uneven\.zip/a\.en has 2 lines"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_bad_file_is_refused_with_its_place(saved, name):
    content, message = REFUSED[name]
    with pytest.raises(DataError, match=message):
        read(saved(name, content))


def test_a_segment_of_a_memory_is_one_line_with_its_tags(saved):
    src = 'Press\n<bpt i="1">&lt;b&gt;</bpt>Save<ept i="1">&lt;/b&gt;</ept>\tnow'
    trg = r'Jetzt <ph x="2">{\pict}</ph> <hi x="3">drücken</hi>'
    pair = ("Press <b>Save</b> now", "Jetzt <x2/> <g3>drücken</g3>")
    assert read(saved("a.tmx", memory([(src, trg)]))) == [pair]


@pytest.mark.parametrize(
    ("name", "languages", "count", "pair"),
    [
        ("po/wtforms.de.po", ("en", "de"), 31, ("Invalid URL.", "Ungültige URL.")),
        ("po/wtforms.ja.po", ("ja", "en"), 30, None),
        ("xliff12/focus-ios.de.xliff", ("en", "de"), 258, ("Cancel", "Abbrechen")),
        ("xliff2/sample1.xlf", ("en", "de"), 1, None),
        ("tmx/ImportTest2A.tmx", ("en", "fr"), 7, None),
        ("opus/en-fr.txt.zip", ("fr", "en"), 98, None),
        ("opus/en-zh_health.txt.zip", ("en", "zh"), 145, None),
    ],
)
def test_real_samples(public_data, saved, name, languages, count, pair):
    path = saved(name.split("/")[1], (public_data / "formats" / name).read_bytes())
    pairs = read(path, languages)
    assert len(pairs) == count
    assert pair is None or pair in pairs
    assert read(path, languages[::-1]) == [pair[::-1] for pair in pairs]


CELL = st.text("ab ,;|\t\"'\n<&é\u2028", max_size=6).map("x{}y".format)


@given(st.lists(st.tuples(CELL, CELL), min_size=1), st.sampled_from(",;\t"))
def test_no_content_misaligns_a_table_or_a_memory(tmp_path_factory, pairs, delimiter):
    folder = tmp_path_factory.mktemp("tables")
    (folder / "a.csv").write_bytes(table([("en", "de"), *pairs], delimiter=delimiter).encode())
    (folder / "a.tmx").write_bytes(memory(escaped(pairs)).encode())
    flat = [(one_line(src), one_line(trg)) for src, trg in pairs]
    assert read(folder / "a.tmx") == read(folder / "a.csv", quoting=True) == flat
    try:
        guessed = read(folder / "a.csv")
    except DataError:  # asking is allowed, misreading is not
        return
    assert guessed == flat
