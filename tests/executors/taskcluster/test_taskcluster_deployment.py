"""`mtgraph deployment`. The other tests of Taskcluster run on what it prints."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from mtgraph.errors import UsageError
from mtgraph.executors.taskcluster.deployment import pools, repository
from support.cluster.deployment import printed
from support.cluster.roles import REPOSITORY_URL
from support.cluster.services import Services
from support.project import REPOSITORY, Project

FILES = (".taskcluster.yml", "taskcluster/config.yml")


@pytest.fixture
def checkout(tmp_path):
    (tmp_path / "taskcluster").mkdir()
    for name in FILES:
        shutil.copy(REPOSITORY / name, tmp_path / name)
    return tmp_path


def replace(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_it_reads_the_clone_that_it_is_run_in(checkout):
    replace(checkout / ".taskcluster.yml", "workerType: decision", "workerType: decide")
    replace(checkout / "taskcluster/config.yml", '"{alias}"', '"b-{alias}"')
    project = Project(checkout / "taskcluster", {"TASKCLUSTER_ROOT_URL": "https://tc.example/"})
    result = project.mtgraph("deployment", "--repository", "git@github.com:example/mtgraph.git")
    resources = json.loads(result.stdout)

    assert resources["repository"] == REPOSITORY_URL
    digest = hashlib.sha256((checkout / ".taskcluster.yml").read_bytes()).hexdigest()
    assert {hook["hookId"].partition("/")[2] for hook in resources["hooks"]} == {digest[:10]}
    pool_ids = {pool["workerPoolId"] for pool in resources["pools"]}
    assert {"mtgraph-3/decide", "mtgraph-1/b-gpu-spot", "mtgraph-untrusted/decide"} <= pool_ids
    entries = resources["treeherder"]["repository.json"]
    assert {entry["fields"]["tc_root_url"] for entry in entries} == {"https://tc.example"}


def test_the_longest_repository_name_is_cut_as_the_decision_task_cuts_it(checkout):
    resources = printed(f"https://github.com/example/{'a.b' * 33}", checkout)
    names = [entry["fields"]["name"] for entry in resources["treeherder"]["repository.json"]]
    assert list(map(len, names)) == [47, 50]
    described = repository.read_repository(resources["repository"], checkout)
    assert f"--project={names[0]}" in pools.decision_task(described, "3")["payload"]["command"]


@pytest.mark.parametrize(
    ("files", "old", "new", "message"),
    [
        (FILES[:1], "trustDomain: mtgraph", "trustDomain: other", "make them the same"),
        (FILES, "omain: mtgraph", "omain: a.b", "expected at most 28 letters"),
        (FILES, "omain: mtgraph", f"omain: {'x' * 29}", "expected at most 28 letters"),
        (FILES[:1], "trustDomain:", "domain:", "are not mtgraph's"),
        (FILES[:1], "version: 1", "version: [", r"(?s)not valid YAML.*line \d+"),
        (FILES[1:], '"{alias}"', "{by-level: {default: a}}", "workers.aliases.cpu-spot"),
    ],
)
def test_a_checkout_that_could_not_work_is_refused(checkout, files, old, new, message):
    for name in files:
        replace(checkout / name, old, new)
    with pytest.raises(UsageError, match=message):
        printed(REPOSITORY_URL, checkout)


@pytest.mark.parametrize(
    "url", ["https://gitlab.com/a/b", "https://github.com/a", "https://github.com/a/*", "a/b"]
)
def test_only_a_repository_on_github_is_taken(url):
    with pytest.raises(UsageError, match="ORG/NAME"):
        printed(url, REPOSITORY)


def test_an_installed_wheel_asks_for_a_clone(tmp_path, monkeypatch):
    monkeypatch.setattr(repository, "shipped", lambda name: tmp_path / "_data" / name)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError, match="run this in a clone of the repository"):
        repository.read_repository(REPOSITORY_URL, None)


def test_the_real_tc_admin_applies_it_and_touches_nothing_else(checkout):
    folders = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    if not (program := shutil.which("tc-admin", path=folders)):
        pytest.skip("tc-admin is not installed")
    (checkout / "tc-admin.py").write_text(
        "from tcadmin.appconfig import AppConfig\nappconfig = AppConfig()\n"
    )
    services = Services()
    services.clients["admin"] = ["*"]
    shared = {"description": "The deployment's own", "scopes": ["queue:pending-count:*"]}
    services.create_role(["*"], shared, "anonymous")

    def tc_admin(command):
        resources = printed(REPOSITORY_URL, checkout, "--format=tc-admin")
        (checkout / "resources.json").write_text(json.dumps(resources))
        result = subprocess.run(
            [program, command, "--generated=resources.json"],
            cwd=checkout,
            env=os.environ | {"TASKCLUSTER_PROXY_URL": f"{services.url}/proxy/admin"},
            capture_output=True,
            text=True,
        )
        assert result.returncode == 0, result.stdout + result.stderr

    try:
        tc_admin("apply")
        tc_admin("diff")
        expected = printed(REPOSITORY_URL, checkout)
        scopes = {role["roleId"]: role["scopes"] for role in expected["roles"]}
        assert services.roles == scopes | {"anonymous": shared["scopes"]}
        assert set(services.pools) == {pool["workerPoolId"] for pool in expected["pools"]}
        for hook in expected["hooks"]:
            assert services.hooks[hook["hookGroupId"], hook["hookId"]]["task"] == hook["task"]

        replace(checkout / ".taskcluster.yml", "maxRunTime: 1800", "maxRunTime: 900")
        tc_admin("apply")
        assert len(services.hooks) == 2 * len(expected["hooks"]), "older pushes lost their hooks"
    finally:
        services.close()

    whole = printed(REPOSITORY_URL, checkout, "--format=tc-admin", "--replace-anonymous")
    assert "Role=anonymous$" in whole["managed"]
