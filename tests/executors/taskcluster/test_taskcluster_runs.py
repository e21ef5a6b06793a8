"""From a pull request to a trained model, with the real commands on a double of Taskcluster."""

import io
import json
import re
import tarfile

import pytest
import yaml
import zstandard

from support import toy
from support.cluster.deployment import Deployment
from support.project import TINY_TEACHER, Project

CHECKS = ("lint-python", "test-python")
NAN_AFTER_THE_FIRST_EPOCH = """

def _spoil(module):
    if module.trainer.current_epoch:
        for weight in module.parameters():
            weight.data.fill_(float("nan"))


import lightning

lightning.LightningModule.on_train_epoch_start = _spoil
"""


@pytest.fixture(scope="module")
def deployment(tmp_path_factory):
    deployment = Deployment(tmp_path_factory.mktemp("deployment"))
    yield deployment
    deployment.services.close()


@pytest.fixture(scope="module")
def project(deployment):
    project = Project(deployment.repository / "my <model>")
    project.folder.mkdir()
    project.write_pairs("other", toy.pairs(20, 1500))
    (project.folder / "bad.tsv").write_text("a\tb\nno tab\n")
    project.configure(
        [project.write_pairs("$(touch x) '{src}' <decision>", toy.pairs(700))],
        experiment={"spm-vocab-size": 400},
        teacher=TINY_TEACHER | {"epochs": 3},
        resources={"cores": 1, "gpus": 0},
    )
    deployment.services.clients["member"] = ["assume:project:mtgraph:member"]
    project.env |= {
        "TASKCLUSTER_ROOT_URL": deployment.services.url,
        "TASKCLUSTER_CLIENT_ID": "member",
        "TASKCLUSTER_ACCESS_TOKEN": "secret",
    }
    return project


@pytest.fixture(scope="module")
def pull_request(deployment, project):
    return deployment.pull_request()


def submit(deployment, project, *arguments, pull_request=7):
    url = project.mtgraph("submit", "run.yml", "--pr", pull_request, *arguments).stdout.strip()
    assert url.startswith(f"{deployment.services.url}/tasks/groups/")
    deployment.run(group := url.rpartition("/")[2])
    assert deployment.services.states[group] == "completed", deployment.logs[group]
    return group


def finish(deployment, group):
    tasks = deployment.created_by(group)
    deployment.work(tasks.values())
    for task_id in tasks.values():
        assert deployment.services.states[task_id] == "completed", deployment.logs.get(task_id)
    return tasks


@pytest.fixture(scope="module")
def trained(deployment, project, pull_request):
    """The train action's group."""
    checks = deployment.created_by(pull_request)
    deployment.work([id_ for label, id_ in checks.items() if label.startswith("docker-image")])
    group = submit(deployment, project)
    deployment.work(deployment.created_by(group).values())
    waiting = {deployment.services.states[id_] for id_ in deployment.created_by(group).values()}
    assert waiting == {"pending"}, "training did not wait for the tests"

    deployment.work([checks["lint-python"], checks["test-python"]])
    deployment.services.outages.append("public/build/vocab.spm")
    deployment.services.failing_uploads.append("model.tar.zst")
    finish(deployment, group)
    return group


def artifact(deployment, group, label, name):
    return deployment.services.artifacts[deployment.created_by(group)[label]][
        f"public/build/{name}"
    ]


def test_corpora_and_scores_equal_those_of_a_local_run(deployment, project, trained, tmp_path):
    local = project.run("--work-dir", tmp_path)
    compared = set()
    for task in local:
        for path in local.outputs(task["kind"])[0].iterdir():
            if path.suffix in (".zst", ".spm", ".txt", ".md") or path.name == "metrics.json":
                assert artifact(deployment, trained, task["label"], path.name) == path.read_bytes()
                compared.add(path.name)
    assert {"corpus.de.zst", "scores.zst", "metrics.json", "summary.md"} <= compared

    packed = artifact(deployment, trained, "train-teacher-en-de", "model.tar.zst")
    with tarfile.open(fileobj=zstandard.open(io.BytesIO(packed)), mode="r|") as archive:
        archive.extractall(tmp_path, filter="data")
    weights = "model/model.safetensors"
    assert (tmp_path / weights).read_bytes() == (
        local.output("train-teacher") / weights
    ).read_bytes()


@pytest.mark.long(minutes=2)
def test_a_sweep_takes_the_plain_runs_teacher_and_reports_on_its_best_variant(
    deployment, project, trained
):
    group = submit(deployment, project, "--set=sweep.decoding.beam-size=[2, 4]")
    tasks = finish(deployment, group)
    assert not [label for label in tasks if label.startswith(("merge", "train-teacher"))]
    assert "decode-teacher-validation--beam-size-2" in tasks
    assert b"decoding.beam-size" in artifact(deployment, group, "report-en-de", "summary.md")


@pytest.mark.long(minutes=2)
def test_back_translation_runs_in_shards_and_a_start_stage_keeps_nothing_that_follows_it(
    deployment, project, trained
):
    wanted = ["--set=datasets.mono-trg=[file_other.de]", "--set=target-stage=tokenize"]
    tasks = finish(deployment, group := submit(deployment, project, *wanted))
    assert {"train-backward-de-en", "back-translate-de-en-2"} < tasks.keys()
    stats = json.loads(artifact(deployment, group, "merge-synthetic-de-en", "stats.json"))
    assert stats["read"] == 20

    wanted += [f"--set=previous-group-ids=[{group}]", "--set=start-stage=back-translate"]
    again = submit(deployment, project, *wanted, "--set=back-translation.shards=1")
    created = deployment.created_by(again)
    assert set(created) == {"back-translate-de-en-1", "merge-synthetic-de-en", "tokenize-en-de"}


@pytest.mark.long(minutes=2)
def test_a_memory_is_added_without_training_again(deployment, project, trained):
    tasks = finish(deployment, group := submit(deployment, project, "--set=memory={}"))
    assert "add-memory-en-de" in tasks
    assert "train-teacher-en-de" not in tasks
    assert b"add-memory" in artifact(deployment, group, "report-en-de", "summary.md")


def test_a_request_that_fails_once_costs_no_run(deployment, trained):
    assert deployment.services.outages == deployment.services.failing_uploads == []
    assert {deployment.attempts[id_] for id_ in deployment.created_by(trained).values()} == {1}


def test_a_browser_can_show_the_report(deployment, trained):
    [run] = deployment.services.runs[deployment.created_by(trained)["report-en-de"]]
    assert run.records["public/build/report.html"].request["contentType"] == "text/html"


def test_the_same_config_again_creates_no_task_and_links_to_the_results(
    deployment, project, trained
):
    group = submit(deployment, project)
    assert deployment.created_by(group) == {}
    report = f"{deployment.services.url}/tasks/{deployment.created_by(trained)['report-en-de']}"
    listed = deployment.services.artifacts[group]["public/cached-results.md"].decode()
    assert listed.splitlines()[2] == f"- report-en-de: {report}"
    assert report in deployment.logs[group]


def order_of(deployment, task_id):
    return deployment.services.tasks[task_id]["extra"]["mtgraph"]


def test_a_failed_upload_is_never_a_cache_hit(deployment, project, trained):
    services = deployment.services
    changes = ["--set=experiment.spm-vocab-size=390", "--target=vocab"]
    [task_id] = deployment.created_by(submit(deployment, project, *changes)).values()
    order_of(deployment, task_id)["uploads"], services.tasks[task_id]["retries"] = {"retries": 1}, 1
    services.failing_uploads += ["vocab.spm"] * 10
    deployment.work([task_id])
    services.failing_uploads.clear()
    assert (services.states[task_id], deployment.attempts[task_id]) == ("exception", 2)
    assert (
        "cannot upload public/build/vocab.spm: the storage answered 500"
        in (deployment.logs[task_id])
    )
    assert set(deployment.created_by(submit(deployment, project, *changes))) == {"vocab-en-de"}


def test_a_completed_task_that_lacks_an_artifact_is_not_reused(
    deployment, project, pull_request, trained, monkeypatch
):
    """The worker uploads an image, as it did all outputs in the first release."""
    services, tasks = deployment.services, deployment.created_by(trained)
    for label in ("merge-en-de", "train-teacher-en-de"):
        monkeypatch.delitem(order_of(deployment, tasks[label]), "uploads")
    teacher = tasks["train-teacher-en-de"]
    monkeypatch.delitem(services.artifacts[teacher], "public/build/model.tar.zst")
    reuse = [f"--set=previous-group-ids=['{trained}']", "--set=start-task-prefix=decode"]
    group = submit(deployment, project, *reuse, "--target=decode")
    assert set(deployment.created_by(group)) == {"train-teacher-en-de", "decode-teacher-held-out"}
    assert "public/build/model.tar.zst was never uploaded" in deployment.logs[group]

    image = deployment.created_by(pull_request)["docker-image-base"]
    monkeypatch.delitem(services.artifacts[image], "public/image.tar.zst")
    group = submit(deployment, project, "--target=dataset")
    assert "docker-image-base" in deployment.created_by(group)
    assert f"task {image} lacks public/image.tar.zst" in deployment.logs[group]


def test_a_rescued_model_is_an_artifact_that_a_training_can_start_from(
    deployment, project, trained
):
    """The fault is committed as a change to the code, on a branch of its own."""
    module = deployment.repository / "pipeline/mtgraph/steps/train.py"
    module.write_text(module.read_text() + NAN_AFTER_THE_FIRST_EPOCH)
    faulty = deployment.pull_request(number=9, branch="faulty")
    deployment.git("checkout", "--quiet", "topic")
    deployment.pretend_completed(
        id_ for label, id_ in deployment.created_by(faulty).items() if label in CHECKS
    )
    group = submit(deployment, project, "--target=train-teacher", pull_request=9)
    task_id = deployment.created_by(group)["train-teacher-en-de"]
    deployment.work([task_id])
    assert (deployment.services.states[task_id], deployment.attempts[task_id]) == ("failed", 1)
    assert "NaN" in deployment.logs[task_id]
    [url] = re.findall(
        r"is kept: (\S+/public/build/rescued-model.tar.zst)", deployment.logs[task_id]
    )

    changes = [
        f"--set=teacher={{model: '{url}', epochs: 1}}",
        "--set=experiment.spm-vocab-size=null",
    ]
    tasks = finish(deployment, submit(deployment, project, *changes, "--target=pretrained"))
    assert "public/build/model.tar.zst" in deployment.services.artifacts[tasks["pretrained-en-de"]]


@pytest.mark.parametrize("fate", ["rebased", "deleted"])
def test_a_training_outlives_its_branch(deployment, project, trained, fate):
    decision = deployment.pull_request(number=10, branch=fate)
    deployment.pretend_completed(
        id_ for label, id_ in deployment.created_by(decision).items() if label in CHECKS
    )
    size = {"rebased": 380, "deleted": 370}[fate]
    changes = [f"--set=experiment.spm-vocab-size={size}", "--target=vocab"]
    group = submit(deployment, project, *changes, pull_request=10)
    deployment.git("checkout", "--quiet", "topic")
    if fate == "rebased":
        deployment.git("branch", "--force", fate, deployment.base)
    else:
        deployment.git("branch", "--delete", "--force", fate)
    assert set(finish(deployment, group)) == {"vocab-en-de"}
    for task_id in deployment.created_by(decision).values():
        assert not [n for n in deployment.services.tasks[task_id]["payload"]["env"] if "_REF" in n]


def test_trainings_that_cannot_fit_before_the_deadline_are_refused(
    deployment, project, pull_request, trained
):
    config = yaml.safe_load((project.folder / "run.yml").read_text())
    config |= {"taskcluster": {"chain": 4}, "rl": {"steps": 2}, "config-folder": "my <model>"}
    untrained = config | {"teacher": config["teacher"] | {"epochs": 4}}
    action = deployment.press("train", pull_request, untrained)
    assert deployment.services.states[action] == "failed"
    assert deployment.created_by(action) == {}
    assert "gives train-teacher and rl-finetune 184 hours" in deployment.logs[action]
    assert "`target-stage: train-teacher` first" in deployment.logs[action]
    assert "Traceback" not in deployment.logs[action]

    # With the teacher in the cache, as the message advises, the rest fits.
    action = deployment.press("train", pull_request, config)
    assert "rl-finetune-en-de-part-3" in deployment.created_by(action), deployment.logs[action]


def test_nothing_that_a_push_reads_was_written(deployment, trained):
    assert len(deployment.services.index) > 10
    assert not [route for route in deployment.services.index if "pr." not in route]


def test_bad_input_is_not_retried_and_its_partial_outputs_are_uploaded(
    deployment, project, trained
):
    group = submit(deployment, project, "--set=datasets.train.0=file_bad.tsv", "--target=dataset")
    [task_id] = deployment.created_by(group).values()
    deployment.work([task_id])
    assert (deployment.services.states[task_id], deployment.attempts[task_id]) == ("failed", 1)
    assert "bad.tsv:2: 1 column where 2 were expected" in deployment.logs[task_id]
    assert "public/build/corpus.en.zst" in deployment.services.artifacts[task_id]


def test_a_gpu_task_on_a_worker_without_one_fails(deployment, project, trained):
    changes = ["--set=resources.gpus=null", "--set=teacher.epochs=1", "--target=train-teacher"]
    [task_id] = deployment.created_by(submit(deployment, project, *changes)).values()
    assert deployment.services.tasks[task_id]["workerType"] == "gpu-standard"
    if pytest.importorskip("torch").cuda.is_available():
        pytest.skip("this machine has a GPU")
    deployment.work([task_id])
    assert (deployment.services.states[task_id], deployment.attempts[task_id]) == ("failed", 1)
    assert "or set `resources.gpus: 0` to use the CPU" in deployment.logs[task_id]


def test_evaluate_keeps_the_model_although_the_merge_changes(deployment, pull_request, trained):
    teacher = deployment.created_by(trained)["train-teacher-en-de"]
    group = deployment.press("evaluate", pull_request, {"test": ["file_other.[LANG]"]}, teacher)
    assert set(finish(deployment, group)) == {
        "dataset-file-other",
        "merge-en-de",
        "decode-teacher-file-other",
        "evaluate-teacher-file-other",
    }
    metrics = json.loads(artifact(deployment, group, "evaluate-teacher-file-other", "metrics.json"))
    assert metrics["dataset"] == "file_other.[LANG]"


@pytest.mark.long(minutes=2)
def test_rl_finetune_starts_from_the_model_and_its_result_can_be_evaluated(
    deployment, pull_request, trained
):
    teacher = deployment.created_by(trained)["train-teacher-en-de"]
    group = deployment.press("rl-finetune", pull_request, {"steps": 1, "prompts": 2}, teacher)
    tasks = finish(deployment, group)
    assert set(tasks) == {
        "rl-finetune-en-de",
        "decode-rl-held-out",
        "evaluate-rl-held-out",
        "export-en-de",
        "report-en-de",
    }
    assert b"rl-finetune" in artifact(deployment, group, "report-en-de", "summary.md")

    again = deployment.press(
        "evaluate", pull_request, {"decoding": {"beam-size": 1}}, tasks["rl-finetune-en-de"]
    )
    assert {label.partition("-")[0] for label in deployment.created_by(again)} == {
        "decode",
        "evaluate",
    }


def test_earlier_tasks_are_reused_under_their_real_digests(deployment, project, trained):
    def digest_of_decode(*arguments):
        group = submit(deployment, project, "--set=decoding.beam-size=3", *arguments)
        tasks = deployment.created_by(group)
        decode = deployment.services.tasks[tasks["decode-teacher-held-out"]]
        return decode["extra"]["mtgraph"]["digest"], tasks, deployment.logs[group]

    reuse = [f"--set=previous-group-ids=['{trained}']", "--set=start-task-prefix=decode"]
    digest, tasks, log = digest_of_decode("--set=teacher.epochs=9", *reuse)
    assert "train-teacher-en-de" not in tasks
    teacher = deployment.created_by(trained)["train-teacher-en-de"]
    assert f"reusing train-teacher-en-de from task {teacher}, despite a new digest" in log
    assert digest == digest_of_decode()[0]


def test_a_merge_of_other_sets_is_not_reused(deployment, project, pull_request, trained):
    config = yaml.safe_load((project.folder / "run.yml").read_text())
    config["datasets"]["test"] = ["file_other.[LANG]"]
    config |= {
        "previous-group-ids": [trained],
        "start-stage": "decode",
        "config-folder": "my <model>",
    }
    action = deployment.press("train", pull_request, config)
    assert deployment.services.states[action] == "failed"
    assert "had another datasets.test" in deployment.logs[action]


def test_generic_actions_reach_the_groups_of_trainings(deployment, project, pull_request, trained):
    teacher = deployment.created_by(trained)["train-teacher-en-de"]
    [clone] = deployment.created_by(
        deployment.press("retrigger", pull_request, {}, teacher)
    ).values()
    orders = [deployment.services.tasks[id_]["extra"]["mtgraph"] for id_ in (teacher, clone)]
    assert orders[0] == orders[1]
    deployment.press("cancel-all", pull_request)
    assert deployment.services.states[clone] == "exception"


@pytest.mark.long(minutes=3)
def test_training_goes_on_along_a_chain_and_in_a_later_graph(
    deployment, project, trained, tmp_path
):
    """Each run is out of time at its first checkpoint, until the limit is lifted."""
    services = deployment.services
    changes = ["--set=teacher.epochs=12", "--set=taskcluster.chain=3", "--target=train-teacher"]
    changes += ["--set=tracking={wandb: toy, tensorboard: logs}"]
    services.secrets["project/mtgraph/level-1/wandb"] = {"WANDB_MODE": "offline"}
    first = deployment.created_by(submit(deployment, project, *changes))
    part = first["train-teacher-en-de-part-1"]
    services.tasks[part]["extra"]["mtgraph"]["relay"]["stop-after"] = 0
    deployment.work([part])
    assert "the next task goes on" in deployment.logs[part]

    # The deadline passes, and the action is triggered again.
    again = finish(deployment, submit(deployment, project, *changes))
    assert set(again) == {"train-teacher-en-de-part-2", "train-teacher-en-de"}
    log = deployment.logs[again["train-teacher-en-de-part-2"]]
    assert f"took the checkpoint of task {part}" in log
    assert "resuming from update" in log
    assert "warning" not in log

    artifacts = services.artifacts[again["train-teacher-en-de"]]
    assert "public/build/tensorboard.tar.zst" in artifacts
    local = project.run(*changes[:-1], "--work-dir", tmp_path).output("train-teacher")
    assert artifacts["public/build/stats.json"] == (local / "stats.json").read_bytes()
    assert deployment.created_by(submit(deployment, project, *changes)) == {}


@pytest.mark.long(minutes=2)
def test_the_last_task_of_a_chain_goes_on_in_its_next_run_and_large_files_travel_in_parts(
    deployment, project, trained, monkeypatch
):
    services = deployment.services
    group = submit(deployment, project, "--set=teacher.epochs=13", "--target=decode")
    task_id = deployment.created_by(group)["train-teacher-en-de"]
    monkeypatch.setattr(services, "most_upload_bytes", 60_000)
    order = order_of(deployment, task_id)
    order["uploads"] = {"most-bytes": 60_000, "part-bytes": 50_000}
    order["relay"]["stop-after"] = 0
    assert deployment.attempt(task_id) == 75
    assert "public/checkpoints/1.tar.part-0002" in services.artifacts[task_id]

    order["relay"]["stop-after"] = 1000
    assert "decode-teacher-held-out" in finish(deployment, group)
    assert f"took the checkpoint of task {task_id}, run 0" in deployment.logs[task_id]
    assert "resuming from update" in deployment.logs[task_id]
    stored = services.artifacts[task_id].keys()
    assert {"public/build/model.tar.zst.part-0002", "public/build/stats.json"} <= stored
    assert "public/build/model.tar.zst" not in stored


def test_a_failed_gate_fails_the_check_each_time_and_a_pull_request_cannot_publish(
    deployment, project, trained
):
    changes = [
        "--set=gate={floors: {chrf: 100}, baseline: main}",
        "--set=publish.location=s3://a/b",
    ]
    for expected in ({"lineage-en-de", "gate-en-de", "report-en-de"}, {"report-en-de"}):
        tasks = deployment.created_by(group := submit(deployment, project, *changes))
        assert set(tasks) == expected
        deployment.work(tasks.values())
        assert deployment.services.states[tasks["report-en-de"]] == "failed"
        summary = artifact(deployment, group, "report-en-de", "summary.md").decode()
        assert "is under its floor of 100" in summary
        assert "no baseline yet" in summary
    assert b"<td>cached</td>" in artifact(deployment, group, "report-en-de", "report.html")


@pytest.mark.long(minutes=4)
def test_the_main_branch_publishes_and_becomes_the_baseline(deployment, project, trained):
    services = deployment.services
    services.secrets["project/mtgraph/level-3/publish"] = {"AWS_SECRET_ACCESS_KEY": "hush-hush"}
    config = yaml.safe_load((project.folder / "run.yml").read_text())
    config |= {
        "gate": {"baseline": "main"},
        "export": {"formats": []},
        "config-folder": "my <model>",
    }
    config["datasets"]["train"] = [{"name": config["datasets"]["train"][0], "trusted": True}]
    push = deployment.push()
    deployment.pretend_completed(
        id_
        for id_ in deployment.created_by(push).values()
        if "mtgraph" not in services.tasks[id_]["extra"]
    )
    shelf = deployment.folder / "shelf"
    first = deployment.press("train", push, config | {"publish": {"location": f"file://{shelf}"}})
    finish(deployment, first)
    assert (shelf / (shelf / "latest").read_text().strip() / "graph.json").is_file()
    assert not [log for log in deployment.logs.values() if "hush-hush" in log]

    second = deployment.press("train", push, config)
    assert "pretrained-en-de-baseline" in finish(deployment, second)
    verdict = json.loads(artifact(deployment, second, "gate-en-de", "gate.json"))
    assert (verdict["passed"], verdict["has-baseline"], verdict["cautions"]) == (True, True, [])
    assert deployment.created_by(deployment.press("train", push, config)) == {}


def test_submit_explains_what_is_missing(deployment, project, pull_request):
    stderr = project.mtgraph("submit", "run.yml", "--pr", 8, status=2).stderr
    assert "no finished decision task for pull request 8" in stderr
    anonymous = Project(project.folder, {"TASKCLUSTER_ROOT_URL": deployment.services.url})
    assert (
        "hooks:trigger-hook" in anonymous.mtgraph("submit", "run.yml", "--pr", 7, status=1).stderr
    )
    (project.folder / "bad.tsv").write_text("not pushed")
    stale = project.mtgraph(
        "submit", "run.yml", "--pr=7", "--set=datasets.train.0=file_bad.tsv", status=2
    )
    assert "bad.tsv differs from the one in commit" in stale.stderr


@pytest.mark.long(minutes=2)
def test_a_rehearsal_is_estimated_and_leaves_nothing_in_the_index(deployment, project, trained):
    arguments = ["rehearse", "run.yml", "--on=taskcluster", "--target=merge", "--json"]
    following = project.start(*arguments, "--pr=7")
    address = next(line for line in following.stderr if "/tasks/groups/" in line)
    deployment.run(group := address.strip().rpartition("/")[2])
    tasks = finish(deployment, group)
    printed, told = following.communicate(timeout=120)
    assert following.returncode == 0, told
    estimated = json.loads(printed)
    steps = {label for label in deployment.created_by(group) if "docker-image" not in label}
    assert {task["label"] for task in estimated["tasks"]} == steps
    assert project.json(*arguments[:-1], f"--group={group}") == estimated
    for label in steps:
        routes = deployment.services.tasks[tasks[label]]["routes"]
        assert not any(route.startswith("index.") for route in routes)
