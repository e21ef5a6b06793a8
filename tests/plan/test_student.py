"""The graph of distillation, and what `check` says of a student's config."""

import pytest

from mtgraph.errors import UsageError
from support import steps, toy
from support.project import STUDENT_KINDS

NO_STUDENT = "student=null"
PUBLISHED = "teacher={model: hf:google-t5/t5-small, epochs: 0}"
NO_PAIRS = "datasets.train=[]", "datasets.test=['file_test.[LANG]']"


@pytest.fixture
def plan(project):
    project.write_pairs("mono", toy.pairs(5, 100))
    project.write_pairs("test", toy.pairs(5, 200))
    project.configure(
        [project.write_pairs("train", toy.pairs(5))],
        datasets={"mono-src": ["file_mono.en"]},
        teacher={"model": "nano"},
        student={"model": "nano"},
        gate={},
    )
    return lambda *assignments: steps.planned(project, *assignments)


def changed(before, after):
    kinds = {
        t.kind
        for label, t in after.items()
        if label not in before or before[label].digest != t.digest
    }
    return kinds - {"report"}


def teachers(tasks):
    return {t.step.inputs["model"].task for t in tasks.values() if t.kind == "distill"}


def test_adding_a_student_and_its_text_keeps_the_teachers_training(plan):
    added = changed(plan(NO_STUDENT), plan())
    of_text = {"dataset", "clean-mono", "merge-mono"}
    assert added == STUDENT_KINDS | of_text | {"decode", "evaluate", "gate", "export"}


@pytest.mark.parametrize(
    ("assignment", "first"),
    [
        ("distillation.choose-by={bleu: 1}", "choose-translations"),
        ("distillation.drop-worst=0.2", "merge-distilled"),
        ("student.vocabulary-size=500", "vocab-student"),
        ("student.augment={upper: 0.5}", "tokenize-student"),
        ("student.epochs=9", "train-student"),
    ],
)
def test_a_change_reruns_nothing_before_the_task_that_reads_it(plan, assignment, first):
    order = ["distill", "choose-translations", "merge-distilled", "vocab-student"]
    order += ["tokenize-student", "align", "shortlist", "train-student", "quantize"]
    assert changed(plan(), plan(assignment)) & STUDENT_KINDS == set(order[order.index(first) :])


@pytest.mark.parametrize(
    ("assignments", "teacher"),
    [
        ([], "train-teacher-en-de"),
        (["rl={}"], "rl-finetune-en-de"),
        (["experiment.teacher-ensemble=2"], "join-teachers-en-de"),
        (["experiment.teacher-ensemble=2", "distillation.ensemble=false"], "choose-teacher-en-de"),
        ([PUBLISHED, *NO_PAIRS], "pretrained-en-de"),
    ],
)
def test_any_teacher_translates_and_the_quantised_student_ships(plan, assignments, teacher):
    tasks = plan(*assignments, "publish.location=shelf")
    assert teachers(tasks) == {teacher}
    assert tasks["export-en-de"].step.inputs["model"].task == "quantize-en-de"
    assert tasks["publish-en-de"].step.inputs["release/model"].task == "quantize-en-de"
    assert "bergamot" in tasks["export-en-de"].step.settings["formats"]


def test_without_references_chrf_gives_way_to_agreement(plan):
    tasks = plan("distillation.choose-by={chrf: 2, numbers: 1}")
    parallel, mono = (
        tasks[f"choose-translations-{text}-en-de-1"].step for text in ("parallel", "monolingual")
    )
    assert (set(parallel.uses), parallel.settings["agreement-weight"]) == ({"chrf", "numbers"}, 0)
    assert (set(mono.uses), mono.settings["agreement-weight"]) == ({"numbers"}, 2)


def test_given_pairs_need_no_teacher(plan):
    tasks = plan("teacher=null", *NO_PAIRS, "datasets.distilled=['file_train.[LANG]']")
    kinds = {task.kind for task in tasks.values()}
    assert "train-student" in kinds
    assert not kinds & {"train-teacher", "distill", "merge-mono"}


def test_each_direction_has_its_own_student(plan):
    tasks = plan("experiment.both-directions=true", "datasets.mono-trg=[file_mono.de]")
    assert teachers(tasks) == {"train-teacher-en-de", "train-teacher-de-en"}
    source = tasks["distill-monolingual-de-en-1"].step.inputs["source.zst"]
    assert (source.task, tasks["quantize-de-en"].pair) == ("merge-mono-de", "de-en")


def test_a_sweep_of_students_distils_once(plan):
    kinds = [task.kind for task in plan("sweep={student.epochs: [1, 2]}").values()]
    assert (kinds.count("merge-distilled"), kinds.count("quantize")) == (1, 2)


def test_an_ssru_student_has_only_the_forms_that_can_hold_it(plan):
    tasks = plan("student.decoder=ssru")
    assert tasks["export-en-de"].step.settings["formats"] == ["bergamot", "marian"]


@pytest.mark.parametrize(
    ("assignments", "message"),
    [
        (
            ["student.width=96"],
            "student.width: Firefox's engine needs a multiple of 64, such as 128",
        ),
        (["student.feed-forward=400"], "student.feed-forward: Firefox's engine needs a multiple"),
        (["student.model=big"], 'unknown model "big"'),
        (["student.model=hf:google-t5/t5-small"], "it can be the teacher"),
        (["student.epochs=0"], "a student has to be trained"),
        (["student.decoder=ssru", "export.formats=[ctranslate2]"], "has no ctranslate2 form"),
        ([NO_STUDENT, "export.formats=[bergamot]"], "add a `student` section"),
        ([NO_STUDENT, "distillation.candidates=2"], "needs a `student` section"),
        (["distillation.beam-size=2"], "a beam of 2 cannot give 8 candidates"),
        (["distillation.temperature=1"], "only `search: sampling` reads this"),
        (["distillation.choose-by={chrf: 0}"], "at least one reward needs a weight"),
        (["distillation.choose-by={learned: 1}"], "needs datasets.preferences"),
        ([PUBLISHED, *NO_PAIRS, "datasets.mono-src=[]"], "the teacher has nothing to translate"),
    ],
)
def test_what_cannot_work_is_refused_before_anything_runs(plan, assignments, message):
    with pytest.raises(UsageError) as refusal:
        plan(*assignments)
    assert message in str(refusal.value)


def test_any_shape_will_do_without_bergamot(plan):
    assert "quantize-en-de" in plan("student.width=96", "export.formats=[ctranslate2]")
