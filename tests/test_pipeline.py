"""The whole graph on a tiny corpus."""

import json
import shlex
import subprocess

import pytest

from mtgraph.config import stages
from mtgraph.plan import spec
from support import toy
from support.faults import artifacts
from support.project import (
    MONOLINGUAL_KINDS,
    OCCASIONAL_KINDS,
    STUDENT_KINDS,
    TINY_TEACHER,
    Project,
)

NAME = "<b>toy</b> {src} | `@all`"
# Notes the mtgraph modules that a step loads beyond those of the entry point.
MODULE_SPY = """
import atexit, json, pathlib, sys
if "step" in sys.orig_argv:
    import mtgraph.cli.main, mtgraph.executors.entry
    before = set(sys.modules)
    def note():
        loaded = [m for m in set(sys.modules) - before if m.split(".")[0] == "mtgraph"]
        kind = sys.orig_argv[sys.orig_argv.index("step") + 1]
        notes = pathlib.Path(__file__).with_name(kind + ".json")
        notes.write_text(json.dumps([loaded, list(before)]))
    atexit.register(note)
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("it's a $project"))
    (project.folder / "spy").mkdir()
    (project.folder / "spy" / "sitecustomize.py").write_text(MODULE_SPY)
    project.env["PYTHONPATH"] = str(project.folder / "spy")
    project.configure(
        [project.write_pairs("train", [*toy.misalign(toy.pairs(1200), 0.05)[0], ("<b>Hi", "")])],
        experiment={"name": NAME, "spm-vocab-size": 5000, "teacher-ensemble": 2},
        teacher=TINY_TEACHER,
        gate={"floors": {"chrf": 80}},
        rl={"steps": 2, "prompts": 4},
        resources={"cores": 1},
    )
    return project


@pytest.fixture(scope="module")
def first(project):
    return project.run()


def test_every_kind_runs_and_the_model_learns(first):
    usual = set(stages.kinds()) - {
        *stages.TOOL_KINDS,
        *OCCASIONAL_KINDS,
        *MONOLINGUAL_KINDS,
        *STUDENT_KINDS,
    }
    assert first.kinds("done") == usual | {"choose-teacher"}
    assert "vocabulary reduced from 5000" in first.stderr
    references = first.pairs("merge", "test-0")
    models = set()
    for folder in first.outputs("evaluate"):
        metrics = json.loads((folder / "metrics.json").read_text())
        models.add(metrics["model"])
        assert metrics["chrf"]["score"] > 80
        assert "tok:13a" in metrics["bleu"]["signature"]
        assert len((folder / "hypotheses.txt").read_text().splitlines()) == len(references)
    assert models == {"train-teacher", "train-teacher-2", "rl-finetune"}


def test_no_module_is_hashed_that_its_step_never_loads(project, first):
    """That all the code which runs is hashed, tests/digest/test_package.py shows."""
    for task in first:
        manifest = json.loads((first.outputs(task["kind"])[0].parent / "manifest.json").read_text())
        hashed = set(manifest["provenance"]["modules"])
        step = stages.step_of(task["kind"])
        loaded, entry_point = json.loads((project.folder / f"spy/{step}.json").read_text())
        assert spec.step_module(step) in hashed
        assert hashed <= {*loaded, *entry_point}, task["kind"]


def test_the_report_keeps_text_as_text(first):
    page = (first.output("report") / "report.html").read_text()
    assert "&lt;b&gt;toy&lt;/b&gt; {src}" in page
    assert "&lt;b&gt;Hi" in page  # among the samples of what was dropped
    assert "<b>" not in page
    assert all(f"{side} the threshold" in page for side in ("above", "below"))
    summary = (first.output("report") / "summary.md").read_text()
    assert summary.startswith("## `` <b>toy</b> {src} | `@all` ``")
    identity = json.loads((first.outputs("evaluate")[0] / "metrics.json").read_text())["dataset-id"]
    assert f"| train-teacher | `held-out@{identity}` |" in summary
    # Either the tuning has scores of its own, or the summary says why not.
    is_rejected = first.stats("rl-finetune")["chosen-step"] == 0
    assert ("rl-finetune was rejected" in summary, "| rl-finetune |" in summary) == (
        is_rejected,
        not is_rejected,
    )


def test_a_second_run_executes_nothing_and_prints_a_command_that_works(project, first):
    assert project.plan().kinds("pending") == set()
    stdout = project.mtgraph("run", "run.yml").stdout
    assert f"{len(first)} tasks: {len(first)} cached" in stdout
    src, trg = toy.pairs(1)[0]
    command = shlex.split(stdout.splitlines()[-1].partition("| ")[2])
    assert subprocess.check_output(command, input=src, text=True, cwd=project.folder) == f"{trg}\n"


def test_an_rl_setting_reruns_only_what_follows_it(project, first):
    tasks = project.run("--set", "rl.steps=1")
    done = {task["label"] for task in tasks if task["state"] == "done"}
    assert {"rl-finetune-en-de"} <= done
    assert done <= {
        "rl-finetune-en-de",
        "decode-rl-held-out",
        "evaluate-rl-held-out",
        "export-en-de",
        "gate-en-de",
        "report-en-de",
    }


def test_the_first_teacher_is_the_same_in_any_ensemble_and_the_best_goes_on(project, first):
    alone = project.plan("--set=experiment.teacher-ensemble=1", "--target=train-teacher")
    assert alone.kinds("pending") == set()
    teachers = first.outputs("train-teacher")
    scores = [
        json.loads((t / "stats.json").read_text())["validation-cross-entropy"] for t in teachers
    ]
    *weights, chosen = (
        (folder / "model/model.safetensors").read_bytes()
        for folder in (*teachers, first.output("choose-teacher"))
    )
    assert len(set(weights)) == 2
    assert scores[weights.index(chosen)] == min(scores)


def test_a_threshold_that_drops_no_further_pair_does_not_retrain(project, first):
    tasks = project.run("--set", "experiment.bicleaner.default-threshold=0.49995")
    assert tasks.kinds("done") == {"bicleaner", "report"}


def test_another_threshold_leaves_the_held_out_sets_alone(project, first):
    tasks = project.run("--set", "experiment.bicleaner.default-threshold=0", "--target", "merge")
    assert len(tasks.pairs("merge")) > len(first.pairs("merge"))
    for name in ("devtest", "test-0"):
        assert tasks.pairs("merge", name) == first.pairs("merge", name)


def test_an_empty_work_directory_is_filled_from_a_shared_cache(project, first):
    project.run("--cache=shared", "--cache-write")
    warm = project.run("--cache=shared", "--work-dir=elsewhere")
    assert {task["state"] for task in warm} == {"cached"}
    assert artifacts(warm) == artifacts(first)


def test_reuse_survives_an_upgrade_and_the_report_says_so(project, first):
    run = project.json("runs")["runs"][0]
    assert {score["model"] for score in run["scores"]} >= {run["best-model"], "rl-finetune"}
    assert "report.html" in project.mtgraph("runs", run["name"][-4:]).stdout
    source, target = toy.pairs(1)[0]
    assert project.mtgraph("translate", f"run:{run['name']}", stdin=source).stdout == f"{target}\n"

    upgraded = Project(project.folder)
    upgraded.edit_code("training/optim/muon.py", "_MOMENTUM = 0.95", "_MOMENTUM = 0.9")
    assert "train-teacher" in upgraded.plan().kinds("pending")
    tasks = upgraded.run(f"--reuse={run['name']}")
    assert tasks.kinds("done") == {"report"}
    assert tasks.outputs("train-teacher") == first.outputs("train-teacher")
    assert tasks.changed_since(first) == {"report"}  # the others have their true digests
    assert (
        "module mtgraph.training.optim.muon changed"
        in (tasks.output("report") / "report.html").read_text()
    )
    assert f"Reused from `{run['name']}`" in (tasks.output("report") / "summary.md").read_text()
    assert upgraded.run("--reuse=latest").kinds("done") == set()
    assert "train-teacher" in upgraded.plan().kinds("pending")  # it has not entered the cache


@pytest.mark.parametrize(
    ("assignment", "cause"),
    [
        ("teacher.epochs=7", "setting teacher.epochs changed from 6 to 7"),
        ("teacher.model=tiny", "setting teacher.model changed from nano to tiny"),
        ("rl.kl-coefficient=0.5", "setting rl.kl-coefficient changed from"),
    ],
)
def test_why_names_a_models_setting_as_the_config_does(project, first, assignment, cause):
    lines = project.mtgraph("why", "run.yml", "rl-finetune", f"--set={assignment}").stdout
    assert all(cause in line or " pending" in line for line in lines.splitlines())
    assert cause in lines.splitlines()[0]


def test_translate_answers_line_for_line(project, first):
    pairs = toy.pairs(400)
    lines = [src for src, _ in pairs] * 20  # several chunks of input, and many batches
    odd = {3: "", 700: " \t", 4000: " ".join(lines[:300]), 7000: "x" * 900, 7001: "a\u2028b\rc"}
    for index, line in odd.items():
        lines[index] = line
    model = first.output("choose-teacher") / "model"
    stdout = project.mtgraph("translate", model, "--beam-size", "2", stdin="\n".join(lines)).stdout

    output = stdout.splitlines()
    assert len(output) == len(lines)
    assert output[3] == output[700] == ""
    right = [output[i] == pairs[i % 400][1] for i in range(len(lines)) if i not in odd]
    assert sum(right) > 0.8 * len(right)


def test_translate_gives_placeholders_back(project, first):
    line = '<a href="/x?y=1">The cat</a> sees %(whom)s' + " {0}" * 20
    model = first.output("rl-finetune") / "model"
    output = project.mtgraph("translate", model, stdin=line).stdout
    counts = [output.count(part) for part in ('<a href="/x?y=1">', "</a>", "%(whom)s", "{0}")]
    assert counts == [1, 1, 1, 20]


def test_split_vocabularies_train_tune_and_translate(project, first):
    tasks = project.run(
        "--set=experiment.spm-vocab-split=true", "--set=experiment.teacher-ensemble=1"
    )
    assert len(list((tasks.output("rl-finetune") / "model").glob("*.spm"))) == 2
    for folder in tasks.outputs("evaluate"):
        assert json.loads((folder / "metrics.json").read_text())["chrf"]["score"] > 80
