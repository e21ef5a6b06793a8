"""`mtgraph rehearse`, and what `plan` and `run` make of its estimates."""

import json

import pytest

from support import toy
from support.project import TINY_TEACHER, Project


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Its rehearsal takes a quarter of the pairs, and has a task of nearly every kind."""
    project = Project(tmp_path_factory.mktemp("rehearsal"))
    project.edit_code("plan/rehearsal.py", "_PAIRS = 20_000", "_PAIRS = 500")
    project.edit_code("plan/rehearsal.py", "_OF_A_SET = 1000", "_OF_A_SET = 500")
    project.edit_code("rehearsing/training.py", "_SECONDS = 15", "_SECONDS = 2")
    project.write_pairs("mono", toy.pairs(300, 2000))
    project.configure(
        [{"name": project.write_pairs("pairs", toy.pairs(2000)), "shards": 2}],
        experiment={"spm-vocab-size": 1000},
        datasets={"mono-trg": ["file_mono.de"]},
        teacher=TINY_TEACHER | {"epochs": 100_000},
        backward={"epochs": 1},
        rl={"steps": 4, "prompts": 4, "samples": 2},
        distillation={"candidates": 2},
        student=TINY_TEACHER | {"epochs": 1, "width": 64},
        gate={"floors": {"chrf": 99}},
        publish={"location": "published"},
        tracking={"tensorboard": "boards"},
        cache={"location": "cache", "write": True},
    )
    return project


@pytest.fixture(scope="module")
def rehearsed(project):
    return project.json("rehearse", "run.yml")


@pytest.mark.long(minutes=3)
def test_every_task_is_estimated_at_its_real_size(project, rehearsed):
    tasks = {task["label"]: task for task in rehearsed["tasks"]}
    assert tasks.keys() == {task["label"] for task in project.plan() if task["kind"] != "publish"}
    for task in tasks.values():
        assert task.keys() == {"label", "kind", "seconds", "memory-bytes", "disk-bytes"}
        assert min(task["seconds"], task["memory-bytes"], task["disk-bytes"]) > 0
    teacher = tasks["train-teacher-en-de"]["seconds"]
    assert 100 * tasks["train-student-en-de"]["seconds"] < teacher < rehearsed["seconds"]

    real = project.run("--target=clean", "--work-dir=real", "--set=cache.write=false")
    size = sum(path.stat().st_size for path in real.output("clean").glob("*.zst"))
    assert 0.7 * size < tasks["clean-file-pairs"]["disk-bytes"] < 2 * size


@pytest.mark.long(minutes=3)
def test_nothing_is_left_but_the_estimates(project, rehearsed):
    left = [p for p in (project.folder / ".mtgraph").rglob("*") if p.is_file() and p.stat().st_size]
    assert [path.name for path in left] == ["estimates.json"]
    assert not any((project.folder / name).exists() for name in ("published", "boards"))
    assert not list(project.folder.glob("cache/*/*"))
    assert project.plan().kinds("cached") == set()


@pytest.mark.long(minutes=3)
def test_plan_shows_the_estimates_and_which_are_of_other_settings(project, rehearsed):
    planned = {task["label"]: task["estimate"] for task in project.plan()}
    [teacher] = [task for task in rehearsed["tasks"] if task["kind"] == "train-teacher"]
    assert planned[teacher["label"]]["seconds"] == teacher["seconds"]
    lines = project.mtgraph("plan", "run.yml", "--set=student.epochs=2").stdout.splitlines()
    assert "By the last rehearsal or run, about" in lines[-1]
    marked = {line.split()[2] for line in lines if line.endswith("?")}
    assert "train-student-en-de" in marked
    assert "train-teacher-en-de" not in marked


@pytest.mark.long(minutes=3)
def test_run_warns_of_days_and_of_a_full_disk_unless_that_is_cached(project, rehearsed):
    saved = json.loads((project.folder / ".mtgraph/estimates.json").read_text())
    [own] = saved["experiments"].values()
    own["dataset-file-pairs"]["estimate"] |= {"seconds": 3 * 86_400, "disk-bytes": 10**18}
    (project.folder / "other").mkdir()
    (project.folder / "other/estimates.json").write_text(json.dumps(saved))
    arguments = "--target=dataset", "--work-dir=other", "--set=cache.write=false"
    told = project.run(*arguments).stderr
    assert told.index("expected to take 3.0 days") < told.index("started")
    assert "but the disk of" in told
    assert "expected" not in project.run(*arguments).stderr


def test_a_failure_is_shown_with_its_log_and_leaves_no_result(tmp_path):
    project = Project(tmp_path)
    project.configure(
        [project.write_pairs("pairs", toy.pairs(300))],
        experiment={"bicleaner": {"default-threshold": 0}},
        teacher=TINY_TEACHER | {"max-tokens": 2},
    )
    told = project.mtgraph("rehearse", "run.yml", status=1).stderr
    assert "every training pair is over teacher.max-tokens" in told
    assert (tmp_path / told.rpartition("The whole log: ")[2].strip()).exists()
    assert not list(tmp_path.rglob("*.zst"))
