"""What each event creates. The double refuses any task that breaks a schema, a limit or a role."""

import functools
import json
import re
import runpy
from datetime import UTC, datetime, timedelta

import jsonschema
import pytest
import yaml

from mtgraph.config import stages
from mtgraph.config.reading import document
from mtgraph.shipped import shipped
from support import toy
from support.cluster import roles
from support.cluster.deployment import Deployment, printed
from support.cluster.github import NO_COMMIT
from support.project import OCCASIONAL_KINDS, REPOSITORY, STUDENT_KINDS, Project

PIPELINE = set(stages.kinds()) - {*stages.TOOL_KINDS, *OCCASIONAL_KINDS}
CHECKS = {"lint-python", "test-python"}


@pytest.fixture
def deployment(tmp_path):
    deployment = Deployment(tmp_path)
    yield deployment
    deployment.services.close()


def created(deployment, task_id):
    """Definitions by label."""
    assert deployment.services.states[task_id] == "completed", deployment.logs[task_id]
    return {k: deployment.services.tasks[v] for k, v in deployment.created_by(task_id).items()}


def completed_push(deployment):
    decision = deployment.push()
    deployment.pretend_completed(deployment.created_by(decision).values())
    return decision


def kinds(tasks):
    return {task["tags"]["kind"] for task in tasks.values()}


def index_routes(tasks):
    return [route for task in tasks.values() for route in task["routes"] if route[:6] == "index."]


def test_a_push_to_main(deployment):
    decision = deployment.push()
    tasks, ids = created(deployment, decision), deployment.created_by(decision)
    assert kinds(tasks) >= {*PIPELINE, "docker-image", "lint", "test", "wheel"}
    assert "index.mtgraph.v2.mtgraph.latest.mtgraph.wheel" in tasks["wheel-mtgraph"]["routes"]
    assert tasks["wheel-mtgraph"]["payload"]["image"]["taskId"] == ids["docker-image-train"]
    check = tasks["report-en-de"]["extra"]["github"]["customCheckRun"]
    assert check == {"textArtifactName": "public/build/summary.md"}

    gpu_tests = tasks.pop("test-gpu")
    assert (gpu_tests["provisionerId"], gpu_tests["workerType"]) == ("mtgraph-3", "gpu-spot")
    assert gpu_tests["payload"]["command"][-3:-1] == ["make", "test-gpu"]
    assert gpu_tests["payload"]["env"]["MTGRAPH_REQUIRE_GPU"] == "1"
    assert gpu_tests["payload"]["capabilities"] == {"devices": {"hostSharedMemory": True}}
    assert gpu_tests["payload"]["image"]["taskId"] == ids["docker-image-train"]
    assert not [task for task in tasks.values() if ids["test-gpu"] in task["dependencies"]]

    on_gpus = {label: task for label, task in tasks.items() if "gpu" in task["workerType"]}
    of_teachers = {"train-backward", "back-translate", "train-teacher", "rl-finetune"}
    assert kinds(on_gpus) == of_teachers | {"distill", "train-student"}
    for task in on_gpus.values():
        assert task["payload"]["capabilities"] == {"devices": {"hostSharedMemory": True}}
        assert {ids[label] for label in CHECKS} <= set(task["dependencies"])
        assert task["expires"] < tasks["docker-image-train"]["expires"]
    assert all("/builds/" not in task["metadata"]["source"] for task in tasks.values())

    @functools.cache
    def chain_seconds(task_id):
        task = deployment.services.tasks[task_id]
        if task["metadata"]["name"].startswith(
            ("merge-mono", "merge-synthetic", "decode-backward", *STUDENT_KINDS)
        ):
            return 0  # With back-translation or a student, the decision warns of the sum.
        parents = map(chain_seconds, task.get("dependencies", []))
        return task["payload"]["maxRunTime"] + max(parents, default=0)

    start, deadline = (
        datetime.fromisoformat(tasks["report-en-de"][k]) for k in ("created", "deadline")
    )
    assert chain_seconds(ids["report-en-de"]) < (deadline - start).total_seconds()


def test_a_pull_request_reruns_only_what_it_touched(deployment):
    completed_push(deployment)
    assert set(created(deployment, deployment.pull_request())) == CHECKS

    with (deployment.repository / "docker/train/Dockerfile").open("a") as dockerfile:
        dockerfile.write("ENV CHANGED=1\n")
    decision = deployment.pull_request()
    tasks = created(deployment, decision)
    users = {"train-teacher", "rl-finetune", "decode", "evaluate", "gate", "report", "export"}
    users |= {"train-backward", "back-translate", "merge-synthetic", "tokenize", "lint", "test"}
    users |= STUDENT_KINDS
    assert kinds(tasks) == users | {"docker-image"}
    assert all(route.startswith("index.mtgraph.cache.pr.") for route in index_routes(tasks))

    deployment.pretend_completed(deployment.created_by(decision).values())
    assert set(created(deployment, deployment.pull_request())) == CHECKS
    pushed = created(deployment, deployment.push("topic"))
    assert kinds(pushed) == users | {"docker-image"}, "a push read the pull request's cache"
    assert "test-gpu" not in pushed


def test_a_parent_that_expires_too_soon_is_rebuilt(deployment):
    vocab = deployment.created_by(completed_push(deployment))["vocab-en-de"]
    soon = datetime.now(UTC) + timedelta(days=2)
    deployment.services.tasks[vocab]["expires"] = f"{soon:%Y-%m-%dT%H:%M:%S}.000Z"
    rebuilt = kinds(created(deployment, deployment.push()))
    assert "vocab" in rebuilt
    assert "merge" not in rebuilt


def test_an_untrusted_pull_request_gets_nothing(deployment):
    decision = deployment.pull_request(branch="x';$(touch${IFS}x)", trusted=False)
    tasks = created(deployment, decision) | {"decision": deployment.services.tasks[decision]}
    assert kinds(tasks) >= PIPELINE
    assert {task["provisionerId"] for task in tasks.values()} == {"mtgraph-untrusted"}
    assert not [task for task in tasks.values() if "gpu" in task["workerType"]]
    assert not [task for task in tasks.values() if task["payload"].get("cache")]
    assert index_routes(tasks) == []
    in_four_months = f"{datetime.now(UTC) + timedelta(days=120):%Y-%m-%d}"
    assert all(tasks[label]["expires"] < in_four_months for label in tasks.keys() - {"decision"})
    assert deployment.actions(decision) == []


@pytest.mark.parametrize("role", ["pull-request", "pull-request-untrusted", "pr-action:train"])
def test_no_role_of_a_pull_request_can_write_what_a_push_reads(role):
    scopes = [f"assume:repo:github.com/example/mtgraph:{role}"]
    if role.startswith("pr-action"):
        scopes.append("assume:hook-id:project-mtgraph/in-tree-pr-action-1-x")
    defined = printed(roles.REPOSITORY_URL, REPOSITORY)["roles"]
    held = roles.expand(scopes, {role["roleId"]: role["scopes"] for role in defined})
    forbidden = [f"queue:route:index.mtgraph.cache.level-{level}.x" for level in "123"]
    forbidden += [f"index:insert-task:mtgraph.cache.level-{level}.x" for level in "123"]
    forbidden += [
        "queue:create-task:low:mtgraph-3/cpu-spot",
        "queue:route:index.mtgraph.v2.mtgraph.latest.x",
    ]
    forbidden += ["secrets:get:project/mtgraph/level-3/publish"]
    if role.endswith("untrusted"):
        forbidden += [
            "secrets:get:project/mtgraph/level-1/wandb",
            "queue:route:index.mtgraph.cache.pr.x",
            "queue:create-task:low:mtgraph-1/gpu-spot",
            "queue:scheduler-id:mtgraph-level-1",
            "queue:cancel-task-group:mtgraph-level-0/x",
            "in-tree:hook-action:project-mtgraph/in-tree-pr-action-1-train/x",
        ]
    assert len(roles.missing(held, [[scope] for scope in forbidden])) == len(forbidden)


def test_no_role_grants_a_route_or_a_scheduler_that_the_graph_does_not_need(deployment):
    for event in (
        deployment.push,
        functools.partial(deployment.push, "topic"),
        deployment.pull_request,
        functools.partial(deployment.pull_request, trusted=False),
    ):
        assert created(deployment, event())
    needed = {
        scope
        for task in deployment.services.tasks.values()
        for alternatives in roles.needed_to_create(task)
        for scope in alternatives
    }
    granted = {scope for scopes in deployment.services.roles.values() for scope in scopes}
    for scope in granted:
        if re.match(r"queue:(route|scheduler)|docker-worker|index:insert.*\.cache\.", scope):
            assert any(roles.grants(scope, one) for one in needed), scope
        elif scope.startswith("queue:create-task:low:"):
            assert scope.rpartition(":")[2] in deployment.services.pools


def test_a_push_does_not_reuse_the_tasks_of_a_pull_request(deployment):
    earlier = deployment.pull_request()
    deployment.pretend_completed(deployment.created_by(earlier).values())
    config = document.read(shipped("configs") / "ci.yml").data
    config |= {"previous-group-ids": [earlier], "start-stage": "train-teacher"}
    action = deployment.press("train", deployment.push(), config)
    assert deployment.services.states[action] == "failed"
    assert "comes from a less trusted event" in deployment.logs[action]


def test_toolchains_are_built_only_for_a_config_that_needs_them(deployment):
    decision = completed_push(deployment)
    assert "toolchain" not in kinds(created(deployment, decision))
    config = document.read(shipped("configs") / "marian-bicleaner.yml").data
    config["teacher"]["marian-toolchain"] = "marian-source"
    config["experiment"]["bicleaner"] |= {"dataset-thresholds": {"pypi_Django==6.1.4": 0}}
    tasks = created(deployment, deployment.press("train", decision, config))
    assert {label for label in tasks if label.startswith(("toolchain", "fetch"))} == {
        "fetch-marian-source",
        *(f"toolchain-{name}" for name in ("marian-source", "cuda-toolkit", "kenlm", "bicleaner")),
    }
    assert tasks["toolchain-kenlm"]["expires"] > tasks["train-teacher-en-de"]["expires"]

    config["experiment"]["bicleaner"]["scorer"] = "bicleaner-ai"
    tasks = created(deployment, deployment.press("train", decision, config))
    scoring = {label: t["workerType"] for label, t in tasks.items() if "bicleaner-score" in label}
    assert len(scoring) == 4
    assert "bicleaner-score-pypi-Django-6-1-4" not in scoring
    assert set(scoring.values()) == {"gpu-spot"}


def test_other_events_start_nothing(deployment):
    assert deployment.render("github-push", {"ref": "refs/tags/v1"}) == []
    assert deployment.render("github-pull-request", {"action": "closed"}) == []
    assert deployment.render("github-release", {}) == []
    deletion = deployment.push_event("topic", deployment.base, NO_COMMIT)
    assert deployment.render("github-push", deletion) == []


def test_train_refuses_a_bad_config_and_files_from_elsewhere(deployment, tmp_path):
    decision = completed_push(deployment)
    (tmp_path / "outside.tsv").write_text("a\tb\n")
    for dataset, message in [
        (f"file_{tmp_path}/outside.tsv", "outside.tsv is not in the repository"),
        ("file_.git/HEAD", "HEAD is not in the repository"),
        ("pypy_x==1", 'input: datasets.train[0]: unknown provider "pypy"; did you mean "pypi"?'),
    ]:
        config = {"experiment": {"src": "en", "trg": "de"}, "datasets": {"train": [dataset]}}
        action = deployment.press("train", decision, config)
        assert deployment.services.states[action] == "failed"
        assert message in deployment.logs[action]
        assert "Traceback" not in deployment.logs[action]

    [form] = [a["schema"] for a in deployment.actions(decision) if a["name"] == "train"]
    for path in shipped("configs").glob("*.yml"):
        jsonschema.validate(document.read(path).data, form)
    assert not jsonschema.Draft7Validator(form).is_valid(config | {"teacher": {"heads": 0}})


@pytest.mark.long(minutes=1)
def test_hundreds_of_awkward_names_give_valid_distinct_tasks(deployment):
    project = Project(deployment.repository)
    awkward = [
        "x" * 119 + "a",
        "x" * 119 + "b",
        'it\'s "$(ls)" {src} <self> a+b',
        "it's ls",
        "語",
        "言",
    ]
    names = [*awkward, *(f"set-{index}" for index in range(220))]
    project.configure(
        [project.write_pairs(name, toy.pairs(1)) for name in names],
        taskcluster={"worker-classes": {"default": "gcp-spot", "merge": "standard"}},
    )
    config = yaml.safe_load((project.folder / "run.yml").read_text())
    tasks = created(deployment, deployment.press("train", completed_push(deployment), config))

    assert len(tasks) > 4 * 226
    routes = index_routes(tasks)
    assert len(set(routes)) == len(routes)
    assert all(re.fullmatch(r"[\w-]+(\.[\w-]+)*", route, re.ASCII) for route in routes)
    symbols = [task["extra"]["treeherder"] for task in tasks.values()]
    assert len({(s["groupSymbol"], s["symbol"]) for s in symbols}) == len(tasks)
    steps = [json.loads(task["extra"]["mtgraph"]["step"]) for task in tasks.values()]
    assert f"{awkward[2]}.en" in [step["files"]["src"]["path"] for step in steps if step["files"]]
    assert tasks["merge-en-de"]["workerType"] == "cpu-standard"
    assert tasks["train-teacher-en-de"]["workerType"] == "gpu-spot"


def test_the_images_and_the_decision_task_have_the_tested_versions():
    for path, text in runpy.run_path(REPOSITORY / "docker/pins.py")["files"]().items():
        assert path.read_text() == text, "run `make pins`"
    constraints = (REPOSITORY / "constraints.txt").read_text().splitlines()
    pins = re.findall(r"^\S+==\S+", (REPOSITORY / "taskcluster/requirements.txt").read_text(), re.M)
    image = re.search(r"decision-v(\S+)", (REPOSITORY / ".taskcluster.yml").read_text())
    assert {*pins, f"taskcluster-taskgraph=={image[1]}"} <= set(constraints)
