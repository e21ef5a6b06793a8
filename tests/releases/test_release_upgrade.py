"""The first release's teacher is kept only while all that `tokenize` now reads is the same."""

import pytest

pytestmark = pytest.mark.slow


def teacher(project, *options):
    tasks = project.plan("--reuse=latest", "--target=train-teacher", *options)
    [state] = [task["state"] for task in tasks if task["kind"] == "train-teacher"]
    return state


def test_the_teacher_is_kept(stored):
    assert teacher(stored) == teacher(stored, "--keep=train-teacher") == "cached"


@pytest.mark.parametrize(
    "assignment",
    [
        "teacher.augment.upper=0.37",
        "teacher.max-tokens=37",
        "datasets.train.0={name: 'file_train.[LANG]', weight: 3}",
        "experiment.spm-vocab-size=377",
        "experiment.clean.max-words=4",
    ],
)
def test_other_tokens_prevent_reuse(stored, assignment):
    assert teacher(stored, f"--set={assignment}") == "pending"
