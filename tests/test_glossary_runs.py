"""A config with a glossary: its graph, its models, its measure and its reward."""

import json

import pytest

from mtgraph.errors import UsageError
from mtgraph.models.formats import description
from mtgraph.models.tokenizers.slots import SLOTS
from mtgraph.models.tokenizers.vocabulary import Vocabularies
from mtgraph.training.data.tokens import TokenizedData
from support import steps, toy
from support.project import TINY_TEACHER, read_pairs

TERMS = "English,German,Note\nboat,Nachen,not Boot\ngarden,Hain,\n"


@pytest.fixture
def configured(project):
    (project.folder / "terms.csv").write_text(TERMS)
    project.configure(
        [{"name": project.write_pairs("train", toy.pairs(400)), "trusted": True}],
        devtest=[project.write_pairs("dev", toy.pairs(10, 500))],
        test=[project.write_pairs("test", toy.pairs(20, 600))],
        experiment={"spm-vocab-size": 400},
        datasets={"glossary": ["file_terms.csv"]},
        teacher=TINY_TEACHER,
        evaluation={"metrics": []},
        export={"formats": []},
        gate={"ceilings": {"lost-terms": 0}},
    )
    return project


def test_editing_the_terms_trains_nothing_again(configured):
    before = steps.planned(configured, "rl={steps: 1}")
    (configured.folder / "terms.csv").write_text(TERMS + "king,Herrscher,\n")
    after = steps.planned(configured, "rl={steps: 1}")
    changed = {task.kind for label, task in after.items() if task.digest != before[label].digest}
    assert changed == {"dataset", "decode", "evaluate", "gate", "report"}


@pytest.mark.parametrize("assignments", [(), ("gate={}", "rl={reward: {terms: 1}}")])
def test_the_measure_and_the_reward_need_a_glossary(configured, assignments):
    with pytest.raises(UsageError, match=r"terms: needs datasets\.glossary"):
        steps.planned(configured, "datasets.glossary=[]", *assignments)


def test_a_folders_term_base_is_no_training_data(configured):
    (folder := configured.folder / "data").mkdir()
    for name in ("a.csv", "b.tbx"):
        (folder / name).write_text(TERMS)
    for role, files in (("train", ["a.csv"]), ("glossary", ["a.csv", "b.tbx"])):
        tasks = steps.planned(configured, f"datasets.{role}=[file_data]")
        assert [name[-5:] for name in tasks["dataset-file-data"].step.files] == files


def test_every_model_follows_the_glossary(configured, tmp_path):
    student = TINY_TEACHER | {"epochs": 1, "width": 64, "augment": {}}
    outputs = steps.run_until(
        configured,
        "gate",
        tmp_path / "tasks",
        "rl={steps: 1, reward: {terms: 1}, prompts: 4, max-new-tokens: 20}",
        "distillation={candidates: 2, shards: 1, choose-by: {chrf: 1, terms: 1}}",
        f"student={json.dumps(student)}",
    )
    for kind in ("train-teacher", "rl-finetune", "train-student", "quantize"):
        described = description.read(outputs[f"{kind}-en-de"] / "model")
        assert (described.format, described.follows_terms) == (description.TERMS_FORMAT, True)
    for kind, start in (("tokenize", "vocab"), ("tokenize-student", "vocab-student")):
        tokens = TokenizedData.load(outputs[f"{kind}-en-de"] / "tokens").training
        [marker] = Vocabularies.load(outputs[f"{start}-en-de"]).src.ids_of(SLOTS[-1:])
        assert marker in tokens.stretch(0, len(tokens))[0].ids

    distilled = read_pairs(outputs["merge-distilled-en-de"])
    assert {"Nachen" in target for source, target in distilled if "boat" in source} == {True}
    evaluated = [folder for label, folder in outputs.items() if label.startswith("evaluate-")]
    assert len(evaluated) == 4
    for folder in evaluated:
        assert json.loads((folder / "metrics.json").read_text())["lost-terms"]["score"] == 0
        assert "Hain" in (folder / "hypotheses.txt").read_text()
    checks = json.loads((outputs["gate-en-de"] / "gate.json").read_text())["checks"]
    assert [(check["measure"], check["passed"]) for check in checks] == [("lost-terms", True)]


def test_score_counts_the_sentences_that_lack_a_term(configured):
    configured.write_pairs("a", [("Two boats", "Zwei Nachen"), ("A boat", "Ein Boot"), ("A", "B")])
    command = "score", "--trg=de", "--hyp=a.de", "--ref=a.de", "--source=a.en", "--metric=chrf"
    scores = configured.json(*command, "--src=en", "--glossary=terms.csv")
    assert scores["lost-terms"]["score"] == 50
    assert (
        "needs --source and --src" in configured.mtgraph(*command, "--glossary=x", status=2).stderr
    )
