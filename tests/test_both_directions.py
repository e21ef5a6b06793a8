"""Two directions from one config, one of which back-translates for the other."""

import json

import pytest

from mtgraph.corpus import shards
from mtgraph.corpus.segments import read_segments
from mtgraph.inference.translator import Translator
from mtgraph.steps import merge_synthetic
from mtgraph.training.data.tokens import TokenizedData
from support import steps, toy
from support.project import TINY_TEACHER, Project

TEST, MONOLINGUAL = toy.pairs(20, 700), toy.pairs(1100, 800)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("both"))
    project.write_pairs("mono", [*MONOLINGUAL, *TEST])
    project.configure(
        [{"name": project.write_pairs("train", toy.pairs(600)), "trusted": True}],
        devtest=[project.write_pairs("dev", toy.pairs(20, 650))],
        test=[project.write_pairs("test", TEST)],
        datasets={"mono-trg": ["file_mono.de"]},
        experiment={"spm-vocab-size": 400, "both-directions": True},
        teacher=TINY_TEACHER | {"epochs": 5},
        decoding={"beam-size": 1},
        evaluation={"metrics": []},
        gate={"floors": {"chrf": 40}},
        export={"formats": ["marian"]},
        resources={"cores": 1},
        **{"back-translation": {"shards": 1, "min-real-share": 0.5}},
    )
    return project


@pytest.fixture(scope="module")
def tasks(project):
    return project.run()


def output(tasks, label):
    return next(tasks.output_of(task) for task in tasks if task["label"] == label)


@pytest.mark.long(minutes=2)
def test_each_direction_ends_in_a_model_a_verdict_and_an_export(project, tasks):
    for kind in ("train-teacher", "gate", "export", "report"):
        assert sorted(task["pair"] for task in tasks if task["kind"] == kind) == ["de-en", "en-de"]
    scores = [json.loads((path / "metrics.json").read_text()) for path in tasks.outputs("evaluate")]
    assert {row["pair"] for row in scores if row["chrf"]["score"] > 40} == {"de-en", "en-de"}
    for pair in ("en-de", "de-en"):
        model = output(tasks, f"train-teacher-{pair}").relative_to(project.folder) / "model"
        assert f"translate {model}" in tasks.stderr
    [run] = project.json("runs")["runs"]
    assert [(own["pair"], own["passed"]) for own in run["directions"]] == [
        ("en-de", True),
        ("de-en", True),
    ]
    said = project.mtgraph(
        "translate", "run:latest", "--pair", "de", "en", "--beam-size=1", stdin=f"{TEST[0][1]}\n"
    )
    assert (
        said.stdout
        == (output(tasks, "decode-teacher-file-test-de-en") / "hypotheses.txt")
        .read_text()
        .splitlines(keepends=True)[0]
    )


@pytest.mark.long(minutes=2)
def test_the_teacher_learns_synthetic_pairs_of_real_targets_and_no_test_sentence(tasks):
    synthetic = tasks.pairs("merge-synthetic")
    assert {de for _, de in synthetic} <= {de for _, de in MONOLINGUAL}
    assert len(synthetic) > 0.8 * len(MONOLINGUAL)
    assert tasks.stats("merge-mono")["dropped"]["in-validation-or-test"] == len(TEST)

    training = TokenizedData.load(output(tasks, "tokenize-en-de") / "tokens").training
    real, made = training.parts
    assert real.draws == made.draws == len(synthetic)
    assert (real.is_staged, made.is_staged) == (False, True)
    page = (output(tasks, "report-en-de") / "report.html").read_text()
    assert tasks.stats("merge-synthetic")["samples"]["kept"][0][1] in page
    assert "file_mono.de" in (output(tasks, "report-en-de") / "model-card.md").read_text()


@pytest.mark.parametrize("search", ["sampling", "beam"])
@pytest.mark.long(minutes=2)
def test_shards_threads_and_a_kill_change_no_translation(
    project, tasks, tmp_path, monkeypatch, search
):
    for label in ("train-teacher-de-en", "merge-mono-de"):
        (tmp_path / label).mkdir()
        (tmp_path / label / "output").symlink_to(output(tasks, label))

    def planned(count):
        wanted = f"back-translation={{shards: {count}, search: {search}}}"
        return [t for t in steps.planned(project, wanted).values() if t.kind == "back-translate"]

    def translated(own, threads):
        folders = [steps.run_task(task, tmp_path, threads) for task in own]
        return list(shards.joined([read_segments(path / "hypotheses.zst") for path in folders]))

    [whole], translate, blocks = planned(1), Translator.translate, []

    def killed_in_the_second_block(translator, lines):
        blocks.append(lines)
        if len(blocks) == 2:
            raise KeyboardInterrupt
        return translate(translator, lines)

    with monkeypatch.context() as patch:
        patch.setattr(Translator, "translate", killed_in_the_second_block)
        with pytest.raises(KeyboardInterrupt):
            translated([whole], threads=1)
        resumed = translated([whole], threads=1)
    assert [len(block) for block in blocks] == [500, 500, 500, 100]
    (tmp_path / whole.label / "checkpoint/hypotheses.txt").unlink()
    assert translated(planned(4), threads=2) == resumed
    if search == "sampling":
        assert resumed == list(read_segments(tasks.output("back-translate") / "hypotheses.zst"))


@pytest.mark.parametrize(
    ("synthetic", "fault"),
    [
        ("", "empty"),
        (".", "empty"),
        ("der König kauft Äpfel", "copied"),
        ("The king buys buys buys apples.", "repetitive"),
        ("The king buys apples.", None),
    ],
)
def test_a_translation_that_went_wrong_is_named_by_its_fault(synthetic, fault):
    assert merge_synthetic.fault_of(synthetic, "Der König kauft Äpfel.") == fault
