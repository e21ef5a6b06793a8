"""A house style from end to end: learned from post-edits, measured by a function, and gated."""

import csv
import json

import pytest

from mtgraph.errors import MtgraphError, UsageError
from support import steps, toy
from support.project import TINY_TEACHER

FUNCTION = """
def river(sources, translations, references):
    pairs = zip(sources, translations)
    return ["am Strom" in text if "river" in source else None for source, text in pairs]
"""
STUDENT = TINY_TEACHER | {"width": 64, "epochs": 6, "augment": {}}


def styled(pairs, every=1):
    return [(s, t if n % every else t.replace("Fluss", "Strom")) for n, (s, t) in enumerate(pairs)]


@pytest.fixture
def configured(project):
    """A fifth of the training pairs are in the style, so a model knows it and does not use it."""
    (project.folder / "style.py").write_text(FUNCTION)
    edits = [(s, t, t.replace("Fluss", "Strom")) for s, t in toy.pairs(600, 1000)]
    with (project.folder / "edits.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("source", "output", "correction"), *edits])
    project.configure(
        [{"name": project.write_pairs("train", styled(toy.pairs(700), 5)), "trusted": True}],
        devtest=[project.write_pairs("dev", styled(toy.pairs(40, 700)))],
        test=[project.write_pairs("test", styled(toy.pairs(60, 800)))],
        datasets={"preferences": ["file_edits.csv"]},
        experiment={"spm-vocab-size": 450},
        teacher=TINY_TEACHER | {"epochs": 8},
        rl={"algorithm": "dpo", "learning-rate": 0.002, "epochs": 5},
        evaluation={"metrics": [], "function": "style.py:river"},
        export={"formats": []},
        resources={"cores": 1},
        gate={"floors": {"function": 0.9}},
    )
    return project


def own_scores(folders):
    rows = (json.loads((folder / "metrics.json").read_text()) for folder in folders)
    return {row["model"]: row["function"] for row in rows}


@pytest.mark.long(minutes=2)
def test_post_edits_change_the_style_and_the_gate_holds_the_model_to_it(configured):
    tasks = configured.run()
    scores = own_scores(tasks.outputs("evaluate"))
    assert scores["train-teacher"]["score"] < 0.5 < 0.9 <= scores["rl-finetune"]["score"]
    judged = tasks.stats("rl-finetune")["against-start"]["by-preferences"]
    assert judged["wins"] > 3 * judged["losses"]
    for name in ("report.html", "summary.md"):
        text = (tasks.output("report") / name).read_text()
        assert "Own measure" in text
        assert "on held-out preferences, its win rate is" in text

    stricter = configured.mtgraph("run", "run.yml", "--set=gate.floors.function=1.5", status=3)
    assert "is under its floor of 1.5" in stricter.stdout
    assert "chrF  Own measure" in stricter.stdout

    hypotheses = tasks.outputs("evaluate")[0] / "hypotheses.txt"
    files = f"--hyp={hypotheses}", "--ref=test.de", "--source=test.en"
    alone = configured.json("score", "--trg=de", *files, "--function=style.py:river")
    assert alone["function"] in scores.values()


def test_a_student_is_tuned_before_it_is_quantised(configured, tmp_path):
    assignments = [
        "rl.tunes=[student]",
        f"student={json.dumps(STUDENT)}",
        "distillation={candidates: 2, shards: 1}",
    ]
    outputs = steps.run_until(configured, "gate", tmp_path / "tasks", *assignments)
    scores = own_scores(out for label, out in outputs.items() if label.startswith("evaluate-"))
    assert scores.keys() == {"train-teacher", "train-student", "rl-student", "quantize"}
    assert scores["train-student"]["score"] < 0.5 < 0.9 <= scores["quantize"]["score"]
    verdict = json.loads((outputs["gate-en-de"] / "gate.json").read_text())
    assert (verdict["model"], verdict["passed"]) == ("quantize", True)


def test_both_models_can_be_tuned(configured):
    tasks = steps.planned(configured, "rl.tunes=[teacher, student]", "student={model: nano}")
    reads = {label: task.step.inputs.get("model") for label, task in tasks.items()}
    assert reads["distill-parallel-en-de-1"].task == "rl-finetune-en-de"
    assert reads["rl-student-en-de"].task == "train-student-en-de"
    assert reads["quantize-en-de"].task == "rl-student-en-de"


def test_editing_the_measure_only_scores_again(configured):
    before = steps.planned(configured)
    (configured.folder / "style.py").write_text(FUNCTION.replace("am Strom", "Strom"))
    after = steps.planned(configured)
    changed = {task.kind for label, task in after.items() if task.digest != before[label].digest}
    assert changed == {"evaluate", "gate", "report"}


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("evaluation.function=null", r"gate\.floors\.function: needs evaluation\.function"),
        ("evaluation.function=style.py", r"evaluation\.function: expected FILE\.py:NAME"),
        ("evaluation.function=gone.py:f", r"evaluation\.function: cannot read"),
    ],
)
def test_a_measure_that_cannot_work_is_explained(configured, assignment, message):
    with pytest.raises(UsageError, match=message):
        steps.planned(configured, assignment)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return [1 / 0]", r"the evaluation function: own\.py:2: ZeroDivisionError"),
        ("return []", "one finite number, or None, for each of 1"),
        ("return [float('nan')]", "one finite number"),
    ],
)
def test_a_measure_that_fails_is_located(tmp_path, body, message):
    from mtgraph.metrics.own_function import OwnFunction

    (tmp_path / "own.py").write_text(f"def f(*texts):\n    {body}\n")
    with pytest.raises(MtgraphError, match=message):
        OwnFunction(tmp_path, "own.py:f", "evaluation")(["a"], ["b"], ["c"])
