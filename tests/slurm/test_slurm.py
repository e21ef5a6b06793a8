"""Against a real Slurm."""

import json
import re
import signal

import psutil
import pytest

from support import guides, server, toy
from support import slurm as real
from support.faults import artifacts
from support.project import Project, Tasks, until

ON_SLURM = "--on=slurm"


@pytest.fixture(scope="module")
def cluster():
    assert real.is_installed(), "install Debian's slurmctld, slurmd, slurm-client and munge"
    with real.running() as slurm:
        yield slurm


@pytest.fixture(autouse=True)
def _can_hang_up():
    """Under nohup, the commands would inherit that a logout is ignored."""
    before = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    yield
    signal.signal(signal.SIGHUP, before)


@pytest.fixture
def slurm(cluster):
    yield cluster
    cluster.clear()


@pytest.fixture
def project(tmp_path, slurm):
    (folder := tmp_path / "it's 100%j $HOME").mkdir()
    return Project(folder, dict(slurm.env))


@pytest.mark.long(minutes=6)
def test_the_ci_config_ends_as_it_does_locally_whatever_befalls_its_training(project, slurm):
    command = ["run", "ci", "--json", "--set=resources.cores=1"]
    locally = project.start(*command, "--work-dir=local")
    command += [ON_SLURM, "--set=slurm.kinds.train-teacher.partition=cheap"]

    def saved():
        paths = project.folder.glob(".mtgraph/checkpoints/*/training.safetensors")
        return [path.stat().st_mtime_ns for path in paths]

    def hold_after_a_checkpoint(restarts):
        """Or the training might end before Slurm has acted."""
        until(lambda: re.search(f"(?s)JobState=RUNNING.*Restarts={restarts}", slurm.show(job)))
        before = saved()
        until(lambda: saved() != before)
        for process in psutil.process_iter(["cmdline"]):
            words = " ".join(process.info["cmdline"] or [])
            if f"step train --settings={project.folder}/.mtgraph/" in words:
                process.suspend()

    first = project.start(*command)
    job = until(lambda: slurm.jobs("RUNNING").get("train-teacher-en-de"), 600)
    hold_after_a_checkpoint(0)
    slurm.call("scontrol", "requeue", job)
    first.send_signal(signal.SIGHUP)  # the user logs out
    assert "The run goes on" in first.communicate()[1]
    hold_after_a_checkpoint(1)
    slurm.call("scancel", "--batch", "--signal=USR1", job)  # as before its time limit
    hold_after_a_checkpoint(2)
    slurm.call("sbatch", "--partition=urgent", "--exclusive", "--output=/dev/null", "--wrap=true")

    tasks = Tasks(project.mtgraph(*command))
    assert "which is under way" in tasks.stderr
    assert tasks.stderr.count("resuming from update") == 3
    assert slurm.jobs("all")["train-teacher-en-de"] == job

    stdout, stderr = locally.communicate()
    assert locally.returncode == 0, stderr
    assert artifacts(tasks) == artifacts(json.loads(stdout)["tasks"])
    [run] = project.json("runs")["runs"]
    assert run["state"] == "done"
    assert not [
        p
        for name in ("locks", "leases", "running")
        for p in project.folder.glob(f".mtgraph/{name}/*")
    ]


def test_each_kind_gets_what_it_asks_for_and_cancelling_cancels(project, slurm):
    training = {"partition": "gpu", "gpus": 2, "gpu-type": "a100", "memory": "2G", "time": "1-0"}
    project.configure(
        [project.write_pairs("a", toy.pairs(9))],
        slurm={
            "account": "lab",
            "partition": "gpu",
            "time": 30,
            "options": ["--comment=it's $ours"],
            "kinds": {"train-teacher": training, "dataset": {"partition": "main"}},
        },
    )
    run = project.start("run", "run.yml", ON_SLURM)
    until(lambda: "dataset-file-a" in slurm.jobs("COMPLETED") and "report-en-de" in slurm.jobs())
    teacher, vocabulary = (
        slurm.show(slurm.jobs()[f"{k}-en-de"]) for k in ("train-teacher", "vocab")
    )
    for wanted in ("Account=lab", "gpu:a100:2", "mem=2G", "TimeLimit=1-00:00:00", "CPUs/Task=8"):
        assert wanted in teacher
    for wanted in ("Account=lab", "TimeLimit=00:30:00", "CPUs/Task=1", "Comment=it's $ours"):
        assert wanted in vocabulary
    assert "gres" not in vocabulary

    until(lambda: list(project.folder.glob(".mtgraph/store/dataset/*")))
    run.send_signal(signal.SIGINT)
    assert "Traceback" not in run.communicate()[1]
    assert (run.returncode, slurm.jobs()) == (130, {})

    assert project.run(ON_SLURM, "--detach").kinds("cached") == {"dataset"}
    queued, again = slurm.jobs(), project.run(ON_SLURM, "--detach", "--set=slurm.time=31")
    assert "keep the `slurm` settings" in again.stderr
    assert slurm.jobs() == queued
    assert project.json("cache", "gc", "--max-size=0")["removed"] == []
    assert [run["state"] for run in project.json("runs")["runs"]] == ["stopped", "running"]
    assert "Cancelled" in project.mtgraph("cancel", "latest").stdout
    assert slurm.jobs() == {}
    assert len(project.json("cache", "gc", "--max-size=0")["removed"]) == 1


def test_a_job_that_is_killed_unseen_is_reported_and_run_again(project, slurm):
    project.configure([project.write_pairs("a", toy.pairs(9))])
    (hook := project.folder / "sitecustomize.py").write_text(
        "import atexit, sys, time\nif 'step' in sys.orig_argv: atexit.register(time.sleep, 600)\n"
    )
    project.env["PYTHONPATH"] = str(project.folder)
    project.run(ON_SLURM, "--detach", "--target=clean")
    until(lambda: list(project.folder.glob(".mtgraph/running/*/settings.json")))
    slurm.call("scancel", "--batch", "--signal=KILL", slurm.jobs()["dataset-file-a"])
    until(lambda: not slurm.jobs())

    hook.unlink()
    tasks = project.run(ON_SLURM, "--target=clean")
    assert "dataset-file-a was lost" in tasks.stderr
    assert tasks.pairs("clean") == toy.pairs(9)


def test_a_refused_job_takes_the_others_back(project, slurm):
    project.configure([project.write_pairs("a", toy.pairs(9))])
    run = ["run", "run.yml", ON_SLURM]
    refused = project.mtgraph(*run, "--set=slurm.kinds.vocab.memory=9T", status=2)
    assert "Slurm refused vocab-en-de" in refused.stderr
    until(lambda: not slurm.jobs())
    assert not list(project.folder.glob(".mtgraph/store/*"))
    misspelt = project.mtgraph(*run, "--set=slurm.partition=gpus", status=2)
    assert 'slurm.partition: the cluster has no partition "gpus"' in misspelt.stderr


def test_a_failure_skips_its_descendants_and_downloads_can_stay_on_this_node(project, slurm):
    project.write_pairs("good", toy.pairs(9))
    bad = project.write_pairs("bad", toy.pairs(3))
    (project.folder / "bad.de").write_text("1\n")
    files = {f"/{side}": (project.folder / f"good.{side}").read_bytes() for side in ("en", "de")}
    with server.serving(files) as web:
        project.configure([f"url_{web.url}/[LANG]", bad], slurm={"offline-nodes": True})
        before = set(slurm.jobs("all").values())
        tasks = project.run(ON_SLURM, "--target=clean", status=1)

    states = sorted((task["kind"], task["state"]) for task in tasks)
    assert states == [
        ("clean", "done"),
        ("clean", "skipped"),
        ("dataset", "done"),
        ("dataset", "failed"),
    ]
    assert "bad.en has 3 lines" in tasks.stderr
    submitted = {label for label, job in slurm.jobs("all").items() if job not in before}
    assert submitted == {t["label"] for t in tasks if not t["label"].startswith("dataset-url")}


def test_submission_waits_for_room_in_the_queue_and_goes_on(project, slurm):
    good, bad = project.write_pairs("good", toy.pairs(9)), project.write_pairs("bad", toy.pairs(3))
    (project.folder / "bad.de").write_text("1\n")
    project.configure([bad, good])
    real.limit_submitted_jobs(project, 0)
    refused = project.mtgraph("run", "run.yml", ON_SLURM, "--target=clean", status=2)
    assert "AssocMaxSubmitJobLimit allows you no job at all" in refused.stderr

    real.limit_submitted_jobs(project, 1)
    tasks = project.run(ON_SLURM, "--target=clean", status=1)
    assert "Submitted 1 job as" in tasks.stderr
    assert {task["label"]: task["state"] for task in tasks} == {
        "dataset-file-bad": "failed",
        "dataset-file-good": "done",
        "clean-file-bad": "skipped",
        "clean-file-good": "done",
    }


def test_what_is_held_back_outlasts_a_logout_but_not_a_cancellation(project, slurm):
    project.configure([project.write_pairs("a", toy.pairs(9))], slurm={"partition": "gpu"})
    command = ["run", "run.yml", ON_SLURM, "--detach", "--target=merge"]

    def start_waiting():
        run = project.start(*command)
        next(line for line in run.stderr if "Ctrl-C cancels" in line)
        return run

    real.limit_submitted_jobs(project, 1)
    first = start_waiting()
    first.send_signal(signal.SIGHUP)
    assert "these are not submitted: clean-file-a" in first.communicate()[1]
    [dataset] = slurm.jobs().values()

    real.limit_submitted_jobs(project, 2)
    second = start_waiting()
    clean = until(lambda: slurm.jobs().get("clean-file-a"))
    assert f"Dependency=afterok:{dataset}" in slurm.show(clean)
    assert "Cancelled 2 jobs" in project.mtgraph("cancel").stdout
    second.communicate(timeout=60)
    assert (second.returncode, slurm.jobs()) == (130, {})


def test_a_rehearsal_with_shards_runs_as_jobs_and_leaves_no_result(project):
    pairs = {"name": project.write_pairs("pairs", toy.pairs(300)), "shards": 2}
    project.configure([pairs], slurm={"kinds": {"clean": {"cores": 1}}})
    told = project.mtgraph("rehearse", "run.yml", ON_SLURM, "--target=clean")
    assert "Submitted 4 jobs" in told.stderr
    assert "clean-shard-file-pairs-1" in told.stdout
    assert not list(project.folder.rglob("*.zst"))


def test_the_jobs_of_an_abandoned_rehearsal_can_be_cancelled(project, slurm):
    project.configure([project.write_pairs("a", toy.pairs(9))], slurm={"partition": "gpu"})
    rehearsal = project.start("rehearse", "run.yml", ON_SLURM, "--target=clean")
    for line in rehearsal.stderr:
        if "Logging out" in line:
            rehearsal.terminate()
    assert rehearsal.wait() != 0
    assert slurm.jobs()
    assert "Cancelled" in project.mtgraph("cancel").stdout
    assert slurm.jobs() == {}


@pytest.mark.long(minutes=3)
def test_the_guide(slurm, tmp_path):
    toy.write_files_of_the_guides(tmp_path)
    Project(tmp_path).mtgraph("init", "--src=en", "--trg=de", "phrases.en", "phrases.de")
    submitted, followed = guides.follow("slurm", tmp_path, slurm.env)[0]
    assert "Submitted" in submitted.printed
    assert "Translate with train-teacher" in followed.printed
