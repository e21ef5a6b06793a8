"""`why`, `--reuse` and the drawings, on the part of the graph that is quick to run."""

import hashlib
import re
import shutil
import subprocess

import pytest

from support import server, toy
from support.project import Project

TARGET = "--target=merge"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("original"))
    a, b, dev, test = (project.write_pairs(n, toy.pairs(9, 9 * i)) for i, n in enumerate("abdt"))
    project.configure(
        [a, b], devtest=[dev], test=[test], experiment={"bicleaner": {"default-threshold": 0}}
    )
    project.run(TARGET)
    return project.folder


@pytest.fixture
def project(original, tmp_path):
    """Moved, which is no change."""
    return Project(shutil.copytree(original, tmp_path / "project"))


def causes(project, *arguments):
    """By label, of the tasks that have some of their own."""
    tasks = project.json("why", "run.yml", TARGET, *arguments)["tasks"]
    own = {t["label"]: [(c["type"], c["name"]) for c in t["causes"]] for t in tasks if t["causes"]}
    assert all(t["causes"] or (t["roots"] and set(t["roots"]) <= own.keys()) for t in tasks)
    return own


def test_a_setting(project):
    assert project.mtgraph("why", "run.yml", TARGET).stdout == "Every task is cached.\n"
    change = "--set=datasets.train.0={name: 'file_a.[LANG]', clean: {max-words: 9}}"
    assert project.mtgraph("why", "run.yml", "merge", TARGET, change).stdout.splitlines() == [
        "clean-file-a  setting datasets.train.0.clean.max-words changed from 150 to 9",
        "merge-en-de   parents bicleaner-file-a and clean-file-a are pending, "
        "because of clean-file-a",
    ]
    cause = [("setting", "experiment.clean.max-words")]
    change = "--set=experiment.clean.max-words=9"
    shutil.rmtree(project.folder / ".mtgraph/store/clean")  # as `cache gc` may
    assert causes(project, change) == {"clean-file-a": cause, "clean-file-b": cause}
    trusted = causes(project, "--set=datasets.train.0={name: 'file_a.[LANG]', trusted: true}")
    assert trusted["clean-file-a"] == [("setting", "datasets.train.0.trusted")]


def test_only_keys_that_the_user_changed_are_blamed(project):
    same_value = ["--set=experiment.clean.max-words=9", "--set=decoding.beam-size=9"]
    assert causes(project, *same_value)["clean-file-a"] == [
        ("setting", "experiment.clean.max-words")
    ]
    merge = causes(project, "--set=datasets.devtest=[]")["merge-en-de"]
    assert [name for what, name in merge if what == "setting"] == ["datasets.devtest"]


def test_a_helper_module(project):
    project.edit_code("filters/repair.py", "import ftfy", "import ftfy, os")
    cause = [("module", "mtgraph.filters.repair")]
    assert causes(project) == {"clean-file-a": cause, "clean-file-b": cause}


def test_a_data_file_and_then_a_parent(project):
    with (project.folder / "b.de").open("r+") as file:
        file.write("Ein")
    assert causes(project) == {"dataset-file-b": [("file", str(project.folder / "b.de"))]}
    project.run("--target=dataset")
    assert causes(project) == {"clean-file-b": [("parent", "dataset-file-b")]}
    assert "wrote another corpus.de.zst\n" in project.mtgraph("why", "run.yml", "clean").stdout


def test_parents_that_go_or_change_places(project):
    gone = [("parent", "bicleaner-file-a"), ("parent", "clean-file-a")]
    assert causes(project, "--set=datasets.train.0=null") == {"merge-en-de": gone}
    swap = "--set=datasets.train=['file_b.[LANG]', 'file_a.[LANG]']"
    assert "is read in another place" in project.mtgraph("why", "run.yml", "merge", swap).stdout


def test_a_library_a_damaged_entry_and_a_missing_one(project):
    planned = project.plan(TARGET)
    (planned.output("merge") / "stats.json").write_text("{}")
    assert "its entry is damaged: stats.json" in project.mtgraph("why", "run.yml", "merge").stdout
    shutil.rmtree(planned.output("merge").parent)
    assert "no longer in the store" in project.mtgraph("why", "run.yml", "merge").stdout

    (newer := project.folder / "site/ftfy-99.dist-info").mkdir(parents=True)
    (newer / "METADATA").write_text("Name: ftfy\nVersion: 99\n")
    project.env["PYTHONPATH"] = str(newer.parent)
    assert causes(project)["clean-file-a"] == [("library", "ftfy")]
    assert "did you mean" in project.mtgraph("why", "run.yml", "merge-de", status=2).stderr


def test_reuse_overlooks_code_but_not_settings_unless_told_to(project):
    project.edit_code("filters/repair.py", "import ftfy", "import ftfy, os")
    assert project.plan(TARGET, "--reuse=latest").kinds("pending") == set()

    changed = [TARGET, "--reuse=latest", "--set=experiment.clean.max-words=9"]
    planned = project.plan(*changed)
    assert planned.kinds("cached") == {"dataset"}
    assert "changed from 150 to 9; --keep clean keeps it" in planned.stderr
    kept = project.run(*changed, "--keep=clean")
    assert kept.kinds("done") == set()
    assert "although setting experiment.clean.max-words changed" in kept.stderr


def test_reuse_reaches_past_an_entry_that_is_gone(project):
    project.edit_code("steps/merge.py", "import itertools", "import itertools, os")
    shutil.rmtree(project.folder / ".mtgraph/store/bicleaner")
    tasks = project.run(TARGET, "--reuse=latest")
    assert tasks.kinds("done") == {"bicleaner"}
    assert "the store has lost bicleaner-file-a" in tasks.stderr


def test_what_was_made_from_other_data_never_stands_in(project):
    keep = ["plan", "run.yml", TARGET, "--reuse=latest", "--keep=merge"]
    fewer = project.mtgraph(*keep, "--set=datasets.train.0=null", status=2)
    assert "had another datasets.train" in fewer.stderr
    swapped = ["--set=experiment.src=de", "--set=experiment.trg=en"]
    assert "another language pair" in project.mtgraph(*keep, *swapped, status=2).stderr
    project.write_pairs("b", toy.pairs(5))
    shutil.rmtree(project.folder / ".mtgraph/store/dataset")
    assert "b.en changed" in project.mtgraph(*keep, status=2).stderr
    assert "merge" in project.plan(TARGET, "--reuse=latest").kinds("pending")


def test_a_download_with_another_checksum_never_stands_in(tmp_path):
    project, content = Project(tmp_path), b"a dog\tein Hund\n"
    with server.serving({"/a.tsv": content}) as remote:
        dataset = {"name": f"url_{remote.url}/a.tsv", "sha256": hashlib.sha256(content).hexdigest()}
        project.configure([dataset])
        run = project.run("--target=dataset")
    [name] = (path.name for path in tmp_path.glob(".mtgraph/runs/*"))
    keep = ["--target=dataset", f"--reuse={name}", "--keep=dataset"]
    assert project.plan(*keep).output("dataset") == run.output("dataset")
    project.configure([dataset | {"sha256": "a" * 64}])
    assert "its sha256 changed" in project.mtgraph("plan", "run.yml", *keep, status=2).stderr


def test_the_drawings_hold_every_task_and_edge(project):
    planned = project.plan()
    edges = {(parent, task["label"]) for task in planned for parent in task["dependencies"]}

    mermaid = project.mtgraph("plan", "run.yml", "--format=mermaid").stdout
    nodes = re.findall(r'(t\d+)\["(.+)<br>(\w+)"', mermaid)
    assert [node[1:] for node in nodes] == [(task["label"], task["state"]) for task in planned]
    labels = {node: label for node, label, _ in nodes}
    assert {
        (labels[a], labels[b]) for a, b in re.findall(r"(t\d+) -\.?-> (t\d+)", mermaid)
    } == edges

    if not shutil.which("dot"):
        pytest.skip("Graphviz is not installed")
    dot = project.mtgraph("plan", "run.yml", "--format=dot").stdout
    laid_out = subprocess.check_output(["dot", "-Tplain"], input=dot, text=True)
    assert set(re.findall(r'^edge "(.+?)" "(.+?)"', laid_out, re.MULTILINE)) == edges
