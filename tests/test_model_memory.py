"""A model that keeps its training pairs, takes their exact matches and follows their near ones."""

import json
import shutil

import pytest

from mtgraph.api import MtgraphError, load
from mtgraph.inference.near_matches import NearMatches
from support import toy
from support.project import TINY_TEACHER, Project

# Seen once, so that the network alone cannot write them.
TERMS = ("Press %s to go on. Nothing is refunded.", "Weiter mit %s. Erstattungen gibt es nie.")
ODD = (
    "The king sells two apples under a tree at dusk.",
    "Der König verkauft zwei Äpfel unter einem Baum, wenn es dämmert.",
)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("memory"))
    pairs = [*toy.pairs(700), TERMS, ODD]
    project.configure(
        [{"name": project.write_pairs("train", pairs), "trusted": True}],
        devtest=[project.write_pairs("dev", toy.pairs(20, 700))],
        test=[project.write_pairs("test", toy.pairs(30, 800))],
        experiment={"spm-vocab-size": 450},
        teacher=TINY_TEACHER | {"epochs": 10},
        memory={},
        evaluation={"metrics": []},
        export={"formats": ["marian"]},
        resources={"cores": 1},
    )
    return project, project.run()


def test_an_exact_sentence_is_taken_with_its_own_placeholder(trained):
    _, tasks = trained
    texts = ["Nothing is refunded.", "Press {key} to go on."]
    wanted = ["Erstattungen gibt es nie.", "Weiter mit {key}."]
    assert load(tasks.output("add-memory") / "model").translate(texts) == wanted
    assert load(tasks.output("train-teacher") / "model").translate(texts)[0] != wanted[0]


def test_a_near_match_is_followed_but_not_where_its_source_differs(trained):
    _, tasks = trained
    source = ODD[0].replace("sells", "washes")
    [plain] = load(tasks.output("train-teacher") / "model").translate([source])
    assert "dämmert" not in plain
    guided = load(tasks.output("add-memory") / "model").translate([source])
    assert guided == [ODD[1].replace("verkauft", "wäscht")]


def test_the_run_ends_in_that_model_and_exports_the_network_with_its_own_scores(trained):
    project, tasks = trained
    assert "Translate with add-memory, the model with its memory" in tasks.stderr
    assert "(nearest training pair)" in tasks.stderr
    shown = json.loads((tasks.output("report") / "samples.json").read_text())["pairs"]
    assert len(shown) == 4
    assert all(f"  {source}\n    {text}\n" in tasks.stderr for source, text in shown)
    assert (
        "702 training pairs, split into 703 sentences"
        in (tasks.output("report") / "report.html").read_text()
    )
    assert "| `file_test.[LANG]` |" in (tasks.output("export") / "marian/README.md").read_text()

    exported = project.mtgraph("export", "run:latest", "out", "--format", "marian")
    assert "memory is not exported" in exported.stderr
    assert "scores do not hold" in (project.folder / "out/README.md").read_text()


def test_a_fetched_model_keeps_its_memory_and_training_drops_it(trained):
    project, _ = trained
    tuned = [
        "--set=teacher={model: 'run:latest', epochs: 1}",
        "--set=experiment={src: en, trg: de}",
    ]
    tasks = project.run(*tuned, "--target=train-teacher")
    assert (tasks.output("pretrained") / "model/memory.jsonl.zst").exists()
    assert not (tasks.output("train-teacher") / "model/memory.jsonl.zst").exists()
    assert "does not keep the start's memory" in tasks.stderr


def test_a_damaged_memory_is_an_error(trained, tmp_path):
    model = shutil.copytree(trained[1].output("add-memory") / "model", tmp_path / "model")
    data = (file := model / "memory.jsonl.zst").read_bytes()
    file.unlink()
    file.write_bytes(data[:-20])
    with pytest.raises(MtgraphError, match=r"the model is damaged: memory\.jsonl\.zst"):
        load(model)


@pytest.mark.parametrize(
    ("sections", "problem"),
    [
        ({"student": {}}, "no export can hold a memory"),
        ({"teacher": {"model": "hf:google-t5/t5-small"}}, "Marian's transformers"),
        ({"rl": {"reward": {"function": 1}, "function": "f.py:f"}}, "would undo the style"),
    ],
)
def test_a_memory_that_cannot_work_is_refused(project, sections, problem):
    (project.folder / "f.py").write_text("def f(sources, translations, references): ...")
    project.configure([project.write_pairs("a", toy.pairs(5))], memory={}, **sections)
    assert problem in project.mtgraph("check", "run.yml", status=2).stderr


def test_only_a_similar_source_is_a_near_match():
    near = NearMatches(["Delete the selected page", "Save all changes", "?"])
    texts = ["Delete the selected pages", "Quantum chromodynamics", "", "Save the changes"]
    assert list(near.find(texts)) == ["Delete the selected page", None, None, "Save all changes"]
