import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtgraph.executors import scheduler, timetable
from mtgraph.executors.machine import Hardware
from mtgraph.plan.spec import Resources
from support import faults, toy
from support.project import REPOSITORY, until


def test_a_failure_skips_its_descendants_and_the_others_finish(project):
    good, bad = project.write_pairs("good", toy.pairs(9)), project.write_pairs("bad", toy.pairs(3))
    (project.folder / "bad.de").write_text("1\n2\n3\n4\n")
    project.configure([good, bad])
    tasks = project.run(status=1)

    states = {task["label"]: task["state"] for task in tasks if task["state"] != "skipped"}
    assert states == {
        "dataset-file-bad": "failed",
        "dataset-file-good": "done",
        "clean-file-good": "done",
    }
    assert all((task["artifacts"] is None) == (task["state"] != "done") for task in tasks)
    assert f"bad.en has 3 lines but {project.folder}/bad.de has 4" in tasks.stderr
    log = tasks.stderr.partition("The whole log: ")[2].splitlines()[0]
    assert "has 3 lines" in (project.folder / log).read_text()


def test_a_damaged_entry_is_rebuilt_and_its_children_stay_cached(project):
    project.configure([project.write_pairs("a", toy.pairs(9))])
    corpus = project.run("--target", "clean").output("dataset") / "corpus.de.zst"
    original = corpus.read_bytes()
    for damage in (lambda: corpus.write_bytes(original[::-1]), corpus.unlink):
        damage()
        tasks = project.run("--target", "clean")
        assert (tasks.kinds("done"), tasks.kinds("cached")) == ({"dataset"}, {"clean"})
        assert corpus.read_bytes() == original


def test_nothing_is_stored_of_a_step_whose_input_is_altered_under_it(project):
    project.configure([project.write_pairs("a", toy.pairs(9))])
    (project.folder / "sitecustomize.py").write_text(
        "import pathlib, sys\n"
        "if sys.orig_argv[4:6] == ['step', 'clean']:\n"
        "    [size] = pathlib.Path().glob('.mtgraph/store/dataset/*/output/size.json')\n"
        "    size.write_text(size.read_text().replace('9', '8'))\n"
    )
    project.env["PYTHONPATH"] = str(project.folder)
    assert "size.json was damaged during this run" in project.run("--target=clean", status=1).stderr
    assert not list(project.folder.glob(".mtgraph/store/clean/*"))


def test_two_runs_at_once_build_the_dataset_that_they_share_once(project):
    project.configure([project.write_pairs("a", toy.pairs(9))])
    runs = [
        project.start(
            "run",
            "run.yml",
            "--json",
            "--target=clean",
            f"--set=experiment.clean.max-words={words}",
        )
        for words in (98, 99)
    ]
    datasets, cleaned = zip(
        *(json.loads(run.communicate()[0])["tasks"] for run in runs), strict=True
    )
    assert sorted(task["state"] for task in datasets) == ["cached", "done"]
    assert [task["state"] for task in cleaned] == ["done", "done"]


@pytest.mark.long(minutes=2)
def test_a_short_round_of_faults_loses_nothing():
    if subprocess.run([*faults.UNSHARE, "true"], check=False).returncode:
        pytest.skip("this machine allows no user namespaces, so there is no disk to fill")
    command = [sys.executable, "-m", "support.faults", "--count=6", "--target=vocab"]
    printed = subprocess.check_output(command, cwd=REPOSITORY / "tests", text=True)
    assert "\n6 faults left no wrong or lost artifact" in printed


def test_the_fault_harness_notices_a_traceback(project):
    """Every traceback of `python -m mtgraph` has a frame `in <module>`."""
    project.edit_code("cli/main.py", "def main() -> None:\n", "def main() -> None:\n    1 / 0\n")
    harness = faults.Harness.__new__(faults.Harness)  # without the disk that it would mount
    with pytest.raises(AssertionError, match=r"(?s)in <module>.*ZeroDivisionError"):
        harness.finish(project.start("--version"))


@pytest.fixture
def stuck(project):
    """A run whose step waits for a child, pip, that will never end."""
    hooks = project.folder / "hooks"
    hooks.mkdir()
    (hooks / "sitecustomize.py").write_text(
        "import sys, time\nif 'pip' in sys.orig_argv:\n    time.sleep(600)\n"
    )
    project.env["PYTHONPATH"] = str(hooks)
    project.configure(["pypi_demo==1.0"])
    run = project.start("run", "run.yml", "--target", "clean")
    deadline = time.monotonic() + 60
    while len(family := psutil.Process(run.pid).children(recursive=True)) < 2:
        assert time.monotonic() < deadline
        time.sleep(0.05)
    yield SimpleNamespace(run=run, step=family[0], pip=family[1])
    run.kill()
    run.communicate()


def assert_nothing_is_left(project, stuck):
    deadline = time.monotonic() + 10
    for process in (stuck.step, stuck.pip):
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.05)
    assert project.plan("--target", "clean").kinds("cached") == set()
    assert not list(project.folder.glob(".mtgraph/store/*/*"))


@pytest.mark.parametrize("victim", ["pip", "step"])
def test_a_dying_process_fails_the_task(project, stuck, victim):
    getattr(stuck, victim).kill()
    assert "dataset-pypi-demo-1-0 failed" in stuck.run.communicate(timeout=30)[1]
    assert stuck.run.returncode == 1
    assert_nothing_is_left(project, stuck)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_nothing_behind(project, stuck, number):
    os.kill(stuck.run.pid, number)
    assert "Traceback" not in stuck.run.communicate(timeout=30)[1]
    assert stuck.run.returncode == 130
    assert_nothing_is_left(project, stuck)
    for folder in ("running", "locks", "checkpoints"):
        assert not list(project.folder.glob(f".mtgraph/{folder}/*"))


def test_steps_die_with_a_killed_runner_and_the_next_run_tidies_up(project, stuck):
    temporary = Path(stuck.step.environ()["TMPDIR"])
    stuck.run.kill()
    assert_nothing_is_left(project, stuck)
    assert not temporary.parent.exists()
    project.configure([project.write_pairs("a", toy.pairs(3))])
    project.run("--target", "dataset")
    for folder in ("running", "locks"):
        assert not list(project.folder.glob(f".mtgraph/{folder}/*"))


def test_gc_spares_what_a_running_graph_needs_until_it_is_killed(project, stuck):
    sets = [project.write_pairs(name, toy.pairs(3, 3 * i)) for i, name in enumerate("ab")]
    project.configure(sets)
    project.run("--target=dataset")
    project.configure([sets[0], "pypi_demo==1.0"])
    waiting = project.start("run", "run.yml", "--target=dataset")
    assert "Planning" in waiting.stderr.readline()
    assert "cached" in waiting.stderr.readline()

    collected = project.json("cache", "gc", "--max-size=0")
    assert [len(collected[name]) for name in ("removed", "in-use")] == [1, 2]  # with a checkpoint
    assert project.plan("--target=dataset").kinds("cached") == {"dataset"}
    assert [run["state"] for run in project.json("runs")["runs"]] == ["running", "done", "running"]
    for run in (waiting, stuck.run):
        run.kill()
        run.communicate()
    until(lambda: project.json("cache", "gc", "--max-size=0")["bytes"] == 0)


def test_a_missing_gpu_is_an_error(project):
    project.env["CUDA_VISIBLE_DEVICES"] = ""
    project.configure([project.write_pairs("a", toy.pairs(3))], resources={"gpus": 1})
    stderr = project.mtgraph("run", "run.yml", status=2).stderr
    assert "resources.gpus: 1 asked for, but this machine has no GPU" in stderr


def task_wanting(cores, gpus="none"):
    return SimpleNamespace(step=SimpleNamespace(resources=Resources(cores, gpus)))


@given(
    st.lists(
        st.builds(
            task_wanting,
            st.sampled_from(["one", "share", "all"]),
            st.sampled_from(["none", "one", "all"]),
        )
    ),
    st.integers(1, 9),
    st.integers(0, 3),
)
def test_every_task_starts_and_nothing_is_oversubscribed(tasks, cores, gpus):
    machine, running = Hardware(cores, tuple(map(str, range(gpus)))), []
    while tasks:
        for task, grant in scheduler.assign(tasks, machine, running):
            assert grant.cores >= 1
            assert (
                len(grant.gpus)
                == {"none": 0, "one": min(1, gpus), "all": gpus}[task.step.resources.gpus]
            )
            tasks = [other for other in tasks if other is not task]
            running.append(grant)
        assert 0 < sum(grant.cores for grant in running) <= cores
        taken = [gpu for grant in running for gpu in grant.gpus]
        assert len(taken) == len(set(taken))
        running.pop(0)


def test_side_work_waits_while_a_training_has_yet_to_start():
    def task(label, *parents, gpus="none"):
        step = SimpleNamespace(trains=gpus == "all", resources=Resources("one", gpus))
        return SimpleNamespace(label=label, dependencies=parents, step=step)

    vocab, lookup, decode = task("vocab"), task("lookup"), task("decode", "train")
    training = [task("tokenize", "vocab"), task("train", "tokenize", gpus="all")]
    tasks = [lookup, vocab, *training, decode]
    assert scheduler.due([lookup, vocab], tasks) == [vocab]
    assert scheduler.due([lookup], [lookup, decode]) == [lookup]
    durations = {"lookup": 100, "vocab": 1, "tokenize": 2, "train": 4, "decode": 8}
    assert timetable.seconds(tasks, durations, Hardware(2)) == 107
    assert timetable.seconds(tasks, durations, None) == 100


def test_cores_are_shared_out():
    tasks = [task_wanting("all"), task_wanting("share"), task_wanting("share")]
    assert [grant.cores for _, grant in scheduler.assign(tasks, Hardware(8), [])] == [4, 4]
