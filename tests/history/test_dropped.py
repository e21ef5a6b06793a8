"""`mtgraph dropped` on a corpus to which a small folder has been added."""

import codecs
import csv
import io
import json
import shutil
from collections import Counter

import openpyxl
import pytest

from support import toy
from support.project import Project, Tasks, read_pairs

LARGE = toy.misalign(toy.pairs(1500), 0.1)[0]
# Its words are new to the scorer, which has to learn them from this set alone.
SMALL, SPOILT = toy.misalign(
    [tuple(codecs.encode(side, "rot13") for side in pair) for pair in toy.pairs(250, 1500)], 0.1
)
FILES = {
    "a.csv": 'en,de\n\n"Two\nlines","Zwei\nZeilen"\nskipped,\n=SUM(11) today,@heute 12\n',
    "b.po": 'msgid ""\nmsgstr "Language: de\\n"\n\n#: a.c:1\nmsgid "Page 21"\nmsgstr "Seite 22"\n',
    "c.tmx": '<tmx><body>\n\n<tu><tuv xml:lang="en"><seg>Page 31</seg></tuv>\n'
    '<tuv xml:lang="de"><seg>Seite 32</seg></tuv></tu></body></tmx>',
    "d.jsonl": '\n{"en": "Page 41", "de": "Seite 42"}\n',
    "e.xlf": '<xliff><file source-language="en" target-language="de"><body>\n\n\n<trans-unit>'
    "<source>Page 51</source><target>Seite 52</target></trans-unit></body></file></xliff>",
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("dropped"))


@pytest.fixture(scope="module")
def tasks(project):
    large = project.write_pairs("large", [("Hello", ""), *LARGE, *LARGE[:20]])
    experiment = {"clean": {"language-id": False}}
    project.configure([large], experiment=experiment)
    project.run("--target=bicleaner-score")

    (folder := project.folder / "small").mkdir()
    project.write_pairs("small/text", SMALL)
    for name, text in FILES.items():
        (folder / name).write_text(text)
    workbook = openpyxl.Workbook()
    for sheet in (workbook.active, workbook.create_sheet("Menus")):
        for row in (["en", "de"], [f"{sheet.title} 61", "Seite 62"]):
            sheet.append(row)
    workbook.save(folder / "f.xlsx")
    project.configure(["file_small/", large], experiment=experiment)
    return project.run("--target=merge")


@pytest.fixture(scope="module")
def rows(project, tasks):
    return list(csv.DictReader(io.StringIO(project.mtgraph("dropped").stdout), delimiter="\t"))


def test_a_small_set_is_scored_without_retraining_the_scorer_or_rescoring_others(tasks):
    states = {task["label"]: task["state"] for task in tasks}
    assert states["bicleaner-model-builtin"] == states["bicleaner-score-file-large"] == "cached"
    [small] = [t for t in tasks if t["kind"] == "bicleaner" and "small" in t["label"]]
    kept = set(read_pairs(Tasks.output_of(small)))
    assert len(kept & SPOILT) <= 0.2 * len(SPOILT)
    assert len(kept - SPOILT) >= 0.95 * (len(SMALL) - len(SPOILT))


def test_every_dropped_pair_is_listed_with_its_reason_and_score(tasks, rows):
    assert list(rows[0]) == ["dataset", "line", "reason", "score", "source", "target"]
    counted = Counter()
    for folder in (f for kind in ("clean", "bicleaner", "merge") for f in tasks.outputs(kind)):
        counted += json.loads((folder / "stats.json").read_text())["dropped"]
    assert Counter(row["reason"] for row in rows) == counted
    assert {"empty", "low-score", "duplicate", "in-validation-or-test"} <= counted.keys()
    for row in rows:
        if row["reason"] in ("low-score", "duplicate"):
            assert (float(row["score"]) < 0.5) == (row["reason"] == "low-score")


def test_each_pair_has_its_line_in_the_users_file(project, rows):
    lines = {
        "file_large.[LANG]": (project.folder / "large.de").read_text().split("\n"),
        "file_small (small/text.en)": (project.folder / "small/text.de").read_text().split("\n"),
    }
    assert lines.keys() <= {row["dataset"] for row in rows}
    for row in (row for row in rows if row["dataset"] in lines):
        assert lines[row["dataset"]][int(row["line"]) - 1] == row["target"]
    assert [(r["dataset"], r["line"], r["source"]) for r in rows if r["reason"] == "numbers"] == [
        ("file_small (small/a.csv)", "7", "'=SUM(11) today"),
        ("file_small (small/b.po)", "5", "Page 21"),
        ("file_small (small/c.tmx)", "3", "Page 31"),
        ("file_small (small/d.jsonl)", "2", "Page 41"),
        ("file_small (small/e.xlf)", "4", "Page 51"),
        ("file_small (small/f.xlsx, Sheet)", "2", "Sheet 61"),
        ("file_small (small/f.xlsx, Menus)", "2", "Menus 61"),
    ]


def test_the_samples_are_the_nearest_pairs_on_both_sides_of_the_threshold(tasks, rows):
    near = json.loads((tasks.outputs("bicleaner")[0] / "stats.json").read_text())["near-threshold"]
    low = [r for r in rows if r["reason"] == "low-score" and "large" in r["dataset"]]
    nearest = sorted({(float(r["score"]), r["source"], r["target"]) for r in low}, reverse=True)
    assert list(map(tuple, near["below"])) == nearest[:5]
    assert [score >= 0.5 for score, *_ in near["above"]] == [True] * 5


def test_a_removed_entry_is_an_error_before_anything_is_printed(project, tasks, tmp_path):
    copy = shutil.copytree(project.folder / ".mtgraph", tmp_path / "copy")
    shutil.rmtree(copy / "store/merge")
    failed = project.mtgraph("dropped", f"--work-dir={copy}", status=2)
    assert (failed.stdout, "is no longer in the store" in failed.stderr) == ("", True)
