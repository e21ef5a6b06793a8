"""The graph of a sweep."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtgraph.config import sweep, swept_values
from mtgraph.errors import UsageError
from mtgraph.plan import graph, load, pinning
from mtgraph.plan.sweep import experiments_of
from support import toy

RATES = {"teacher.learning-rate": [3e-3, 5e-3]}
DATA_KINDS = ["dataset", "clean", "bicleaner-model", "bicleaner-score", "bicleaner", "merge"]


@pytest.fixture
def configured(project):
    train = [project.write_pairs("train", toy.pairs(20))]

    def configured(swept, *assignments, **sections):
        project.configure(train, **sections, **({"sweep": swept} if swept else {}))
        return load.load(str(project.folder / "run.yml"), assignments)

    return configured


def digests(tasks, kind):
    return {task.digest for task in tasks if task.kind == kind}


def test_variants_share_each_task_that_their_values_do_not_reach(configured):
    swept = RATES | {"experiment.spm-vocab-size": [400, 500], "decoding.beam-size": [1, 4]}
    tasks = graph.target_tasks(configured(swept, gate={}))
    counts = Counter(task.kind for task in tasks)
    assert {counts[kind] for kind in [*DATA_KINDS, "choose-variant", "gate", "report"]} == {1}
    assert [counts[kind] for kind in ("vocab", "train-teacher", "evaluate")] == [2, 4, 8]

    by_label = {task.label: task for task in tasks}
    teacher = by_label["train-teacher-en-de--spm-vocab-size-500--learning-rate-0_003"]
    assert teacher.variant == {"experiment.spm-vocab-size": 500, "teacher.learning-rate": 3e-3}
    assert "vocab-en-de--spm-vocab-size-500" in teacher.dependencies
    assert (teacher.pair, by_label["merge-en-de"].pair) == ("en-de", None)
    for task, parent in ((t, by_label[label]) for t in tasks for label in t.dependencies):
        is_gathering = task.kind in ("choose-variant", "gate", "report", "export")
        assert is_gathering or swept_values.belongs_to(parent.variant, task.variant)


def test_a_further_value_and_a_plain_run_share_the_trainings(configured):
    four = graph.target_tasks(configured({"teacher.epochs": [1, 2, 3, 4]}))
    five = graph.target_tasks(configured({"teacher.epochs": [5, 1, 2, 3, 4]}))
    plain = graph.target_tasks(configured(None, teacher={"epochs": 3}))
    assert len(digests(five, "train-teacher") - digests(four, "train-teacher")) == 1
    for kind in (*DATA_KINDS, "vocab", "tokenize", "train-teacher"):
        assert digests(plain, kind) <= digests(four, kind)


def test_a_swept_seed_changes_the_models_and_not_the_data(configured):
    tasks = graph.target_tasks(configured({"experiment.seed": [7, 8, 9]}))
    assert [t.step.settings["seed"] for t in tasks if t.kind == "train-teacher"] == [7, 8, 9]
    assert not any(task.variant for task in tasks if task.kind in (*DATA_KINDS, "vocab"))


def test_a_section_can_be_swept_in_and_out(configured):
    tasks = graph.target_tasks(configured({"rl": [None, {"steps": 2}]}))
    [teacher] = (task for task in tasks if task.kind == "train-teacher")
    [tuned] = (task for task in tasks if task.kind == "rl-finetune")
    assert (teacher.variant, tuned.variant) == ({}, {"rl": {"steps": 2}})
    [choice] = (task for task in tasks if task.kind == "choose-variant")
    models = [choice.step.inputs[f"variants/{number}/model"].task for number in (0, 1)]
    assert models == [teacher.label, tuned.label]


def test_a_moving_address_in_a_sweep_is_pinned(configured, project):
    (model := project.folder / "old").mkdir()
    (model / "model.json").write_text("{}")
    config = configured({"teacher.model": ["nano", "run:latest"]})
    pinned = pinning.pinned(config, lambda *_: pinning.RunModel(str(model), None), None)
    assert [e.config.teacher.model for e in experiments_of(pinned)] == ["nano", str(model)]


def test_set_changes_the_values_of_a_swept_key(configured):
    config = configured(RATES, "sweep.teacher.learning-rate=[1e-3]", "sweep.teacher.epochs=[1, 2]")
    assert [variant.values for variant in sweep.variants_of(config)] == [
        {"teacher.learning-rate": 1e-3, "teacher.epochs": epochs} for epochs in (1, 2)
    ]
    with pytest.raises(UsageError, match=r"overrides --set teacher\.learning-rate=1"):
        configured(RATES, "teacher.learning-rate=1")


@pytest.mark.parametrize(
    ("swept", "message"),
    [
        ({"teacher.epoch": [1]}, r'run.yml:\d+: teacher.epoch: .*did you mean "epochs"'),
        ({"teacher.epochs": [1, -1]}, r"run.yml:\d+: teacher.epochs: expected a whole number"),
        ({"teacher.epochs": 2}, r"sweep.teacher.epochs: expected a list"),
        ({"teacher.epochs": []}, "found none"),
        ({"teacher.epochs": [1, 2, 1.0]}, "1.0 is listed twice"),
        ({"teacher": [{}], "teacher.epochs": [1]}, "lies within teacher"),
        ({"experiment.trg": ["de", "fr"]}, "share one language pair"),
        ({"datasets": [{}]}, "datasets.devtest cannot be swept"),
        ({"gate.floors.chrf": [1, 2]}, "gate cannot be swept"),
    ],
)
def test_a_mistake_in_a_sweep_is_named(configured, swept, message):
    with pytest.raises(UsageError, match=message):
        configured(swept)


def test_a_sweep_that_is_too_large_is_refused_with_its_count(configured):
    keys = ("epochs", "batch-tokens", "accumulation", "patience", "validate-every")
    with pytest.raises(UsageError, match="10000000000 variants"):
        configured({f"teacher.{key}": list(range(1, 101)) for key in keys})


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3),
)


@given(values, values)
def test_other_values_give_other_labels_that_are_safe_in_paths(first, second):
    one, other = (swept_values.label_suffix({"teacher.model": value}) for value in (first, second))
    assert one.replace("-", "").replace("_", "").isalnum()
    assert one.isascii()
    assert len(one) < 80
    assert one != other or swept_values.shown(first) == swept_values.shown(second)
