import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import sacrebleu

from mtgraph.config import stages
from mtgraph_taskgraph.placeholders import PlaceholderError, fill
from support import toy
from support.project import OCCASIONAL_KINDS, REPOSITORY


def test_init_pairs_aligned_files_and_never_overwrites(project):
    project.write_pairs("en-no talk's", toy.pairs(3), ("en", "no"))
    (project.folder / "memory.tsv").write_text("a\tb\n")
    arguments = ["--src", "en", "--trg", "no", "en-no talk's.en", "en-no talk's.no", "memory.tsv"]
    project.mtgraph("init", *arguments)
    checked = project.mtgraph("check", "mtgraph.yml").stdout
    assert "file_en-no talk's.[LANG], file_memory.tsv\n" in checked
    assert "exists already" in project.mtgraph("init", *arguments, status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check", "quikstart"], 'did you mean "quickstart"?'),
        (["plan", "ci", "--target", "marge"], 'did you mean "merge"?'),
        (["plan", "ci", "--set", "rl=null", "--target", "rl-finetune"], "no rl-finetune task"),
        (["translate", "."], "is not a model folder"),
    ],
)
def test_bad_usage_exits_with_2(project, arguments, message):
    assert message in project.mtgraph(*arguments, status=2).stderr


def test_plan_leaves_no_trace_and_targets_bring_their_ancestors(project):
    tasks = json.loads(project.mtgraph("plan", "ci", "--target", "clean", "--json").stdout)["tasks"]
    assert [task["kind"] for task in tasks] == ["dataset", "dataset", "clean", "clean"]
    assert tasks[2]["dependencies"] == [tasks[0]["label"]]
    assert not list(project.folder.iterdir())


def test_score_agrees_with_sacrebleu_and_checks_the_counts(project):
    texts = {name: [trg for _, trg in toy.pairs(20, i)] for i, name in enumerate("hab")}
    for name, lines in texts.items():
        (project.folder / name).write_text("\n".join(lines))
    arguments = ["score", "--trg", "de", "--hyp", "h", "--ref", "a", "--ref", "b", "--json"]
    scores = json.loads(project.mtgraph(*arguments).stdout)
    references = [texts["a"], texts["b"]]
    assert scores["bleu"]["score"] == sacrebleu.corpus_bleu(texts["h"], references).score
    assert scores["chrf"]["score"] == sacrebleu.corpus_chrf(texts["h"], references).score
    assert scores["bleu"]["signature"].startswith("nrefs:2|")

    (project.folder / "b").write_text("one line")
    assert "h has 20 lines but b has 1" in project.mtgraph(*arguments, status=2).stderr


def taskgraph_full(**env):
    command = [Path(sys.executable).with_name("taskgraph"), "full", "--json"]
    return json.loads(subprocess.check_output(command, cwd=REPOSITORY, env=os.environ | env))


def test_taskgraph_shows_the_ci_config_or_the_users(project):
    kinds = {task["kind"] for task in taskgraph_full().values()}
    assert kinds >= set(stages.kinds()) - OCCASIONAL_KINDS
    project.configure([project.write_pairs("mine", toy.pairs(3))])
    assert "clean-file-mine" in taskgraph_full(MTGRAPH_CONFIG=str(project.folder / "run.yml"))


def test_placeholders_keep_types_and_leave_users_braces_alone():
    scope = {"a": {"b": [1]}, "name": "{a.b} {"}
    assert fill({"x-{name}": "{a.b}"}, scope) == {"x-{a.b} {": [1]}
    with pytest.raises(PlaceholderError, match='unknown placeholder "nme"; did you mean "name"'):
        fill("{nme}", scope)
