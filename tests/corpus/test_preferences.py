"""Preferences and post-edits: their layouts, and how they are split."""

import csv
import io
import json

import openpyxl
import pytest

from mtgraph.config.settings.preferences import PARTS
from mtgraph.errors import DataError, UsageError
from support import steps, toy
from support.project import read_pairs

ROWS = [
    ("Are you there?", "Bist du da?", "Sind Sie da?"),
    ('Say "no", please.', 'Sag bitte "nein".', 'Sagen Sie bitte "nein"; danke.'),
]
UNEDITED = [("Yes.", "Ja.", "Ja."), ("No.", "Nein.", "")]
PAIRS = [(source, text) for source, output, correction in ROWS for text in (correction, output)]


def lines(records):
    return "".join(f"{json.dumps(record)}\n" for record in records).encode()


def records(*keys):
    return lines(dict(zip(keys, row, strict=True)) for row in ROWS + UNEDITED)


def table(heading, delimiter=",", encoding="utf-8"):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([heading, *ROWS, *UNEDITED])
    return text.getvalue().encode(encoding)


def workbook():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Notes", "Review of May"])
    sheet = book.create_sheet("Edits")
    for row in [["Post-edits"], [], ["Source", "MT", "Post-edit"], *ROWS, *UNEDITED]:
        sheet.append(row)
    book.save(file)
    return file.getvalue()


def chat(role, text):
    return [{"role": role, "content": text}]


@pytest.fixture
def read(project, tmp_path):
    def read(name, content, **options):
        (project.folder / name).parent.mkdir(exist_ok=True)
        (project.folder / name).write_bytes(content)
        entry = {"name": f"file_{name.partition('/')[0]}", **options}
        train = [project.write_pairs("train", toy.pairs(3))]
        project.configure(train, datasets={"preferences": [entry]}, rl={"algorithm": "dpo"})
        tasks = steps.planned(project)
        label = tasks["preferences-en-de"].step.inputs["preferences/0/corpus.en.zst"].task
        return read_pairs(steps.run_task(tasks[label], tmp_path / "tasks"))

    return read


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.jsonl", records("prompt", "rejected", "chosen"), {}),
        ("a.txt", records("src", "mt", "pe"), {}),
        ("a.jsonl", records("en", "v1", "v2"), {"columns": ["en", "v2", "v1"]}),
        (
            "a.jsonl",
            lines(
                {"input_text": s, "candidate_0": a, "candidate_1": b, "choice": 1}
                for s, a, b in ROWS
            ),
            {},
        ),
        (
            "a.jsonl",
            lines(
                {"prompt": chat("user", s), "chosen": chat("assistant", b), "rejected": a}
                for s, a, b in ROWS
            ),
            {},
        ),
        ("a.csv", table(["source", "output", "correction"]), {}),
        ("edits/a.csv", table(["source", "output", "correction"]), {}),
        ("a.csv", table(["Source text", "Machine output", "Post-edit"], ";", "utf-8-sig"), {}),
        ("a.tsv", table(["Source", "MT", "PE"], "\t", "utf-16"), {}),
        (
            "a.csv",
            table(["EN", "Vorher", "Nachher"], ";"),
            {"columns": ["en", "Nachher", "Vorher"]},
        ),
        ("a.xlsx", workbook(), {}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_layout_gives_the_same_preferences(read, name, content, options):
    assert read(name, content, **options) == PAIRS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", table(["en", "de", "de 2"]), r"a\.csv:1: expected .* found 'en', 'de', 'de 2'"),
        ("a.csv", b"source,mt,output,pe\na,b,c,d\n", r"a\.csv:1: 'mt' and 'output' could each be"),
        (
            "a.jsonl",
            b'\n{"chosen": "a", "rejected": "b"}',
            r"a\.jsonl:2: expected the names prompt",
        ),
        ("a.jsonl", b'{"prompt": "a", "chosen": 1, "rejected": "b"}', "needs text under chosen"),
        ("a.csv", b"source,mt,pe\nYes.,Ja.,Ja.\n", r"no pairs \(skipped: 1 with equal candidates"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_shows_no_preference_is_explained(read, name, content, message):
    with pytest.raises(DataError, match=message):
        read(name, content)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.csv", {"columns": [1, 2, 3]}, "columns names three headings"),
        ("a.jsonl", {"delimiter": ";"}, "delimiter has no meaning for jsonl"),
        ("a.tmx", {}, "preferences are JSON Lines, CSV, TSV or .xlsx"),
    ],
)
def test_check_refuses_what_cannot_hold_preferences(read, name, options, message):
    with pytest.raises(UsageError, match=message):
        read(name, b"", **options)


@pytest.fixture
def split(project, tmp_path):
    def split(**sets):
        for name, pairs in sets.items():
            rows = ({"prompt": s, "chosen": t, "rejected": r} for s, t in pairs for r in "ab")
            (project.folder / f"{name}.jsonl").write_bytes(lines(rows))
        entries = [{"name": f"file_{name}.jsonl", "held-out": name == "held"} for name in sets]
        project.configure(
            [{"name": project.write_pairs("train", toy.pairs(30, 500)), "trusted": True}],
            devtest=[project.write_pairs("dev", toy.pairs(2))],
            test=[project.write_pairs("test", [(toy.pairs(1, 2)[0][0].upper(), "Laut.")])],
            datasets={"preferences": entries},
            rl={"algorithm": "dpo"},
        )
        output = steps.run_until(project, "preferences", tmp_path / "tasks")["preferences-en-de"]
        sources = [{source for source, _ in read_pairs(output, part)} for part in PARTS]
        return sources, json.loads((output / "stats.json").read_text())

    return split


def test_the_parts_share_no_source_and_nothing_is_learned_of_the_test_sets(split):
    parts, stats = split(given=toy.pairs(100))
    assert sorted(s for part in parts for s in part) == sorted(s for s, _ in toy.pairs(97, 3))
    assert stats["dropped"] == {"in-validation-or-test": 6}
    assert min(map(len, parts)) >= 8


def test_a_held_out_set_is_held_out_whole_and_its_sources_are_not_learned(split):
    (_, _, held_out), stats = split(given=toy.pairs(40, 3), held=toy.pairs(8))
    assert held_out == {source for source, _ in toy.pairs(8)}
    assert (stats["dropped"], stats[PARTS[2]]) == ({"with-a-held-out-source": 10}, 16)


def test_too_few_preferences_are_refused_with_the_cause(split):
    with pytest.raises(DataError, match=r"too few preferences.*dropped: 6 in-validation-or-test"):
        split(given=toy.pairs(11))
