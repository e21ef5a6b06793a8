"""The `cache` commands, the shared cache, and the workflow that uses it."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from mtgraph.store import packing
from support import server, toy
from support.project import REPOSITORY, Project

TARGET = "--target=clean"
WORKFLOWS = sorted(REPOSITORY.glob(".github/workflows/*.yml"))


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """Two runs, which share their dataset."""
    project = Project(tmp_path_factory.mktemp("original"))
    project.configure([project.write_pairs("a", toy.pairs(9))])
    project.run(TARGET, "--set=experiment.clean.max-words=99")
    project.run(TARGET, "--cache=shared", "--cache-write")
    return project.folder


@pytest.fixture
def project(original, tmp_path):
    return Project(shutil.copytree(original, tmp_path / "project"))


def test_ls_gives_the_sizes_by_kind_and_by_run(project):
    listed = project.json("cache", "ls")
    files = [path for path in project.folder.glob(".mtgraph/store/**/*") if path.is_file()]
    assert listed["bytes"] == sum(path.stat().st_size for path in files)
    assert {row["kind"]: row["entries"] for row in listed["kinds"]} == {"clean": 2, "dataset": 1}
    shared = {row["bytes"] - row["own-bytes"] for row in listed["runs"]}
    assert shared == {listed["kinds"][1]["bytes"]}
    assert "3 entries" in project.mtgraph("cache", "ls").stdout


def test_verify_names_what_is_damaged_and_removes_it_when_asked(project):
    corpus = project.plan(TARGET).output("clean") / "corpus.de.zst"
    corpus.write_bytes(corpus.read_bytes()[::-1])
    assert "corpus.de.zst does not match" in project.mtgraph("cache", "verify", status=1).stdout
    assert corpus.exists()
    project.mtgraph("cache", "verify", "--remove", status=1)
    assert project.json("cache", "verify") == {"entries": 2, "damaged": []}


def test_gc_takes_what_was_used_longest_ago(project):
    assert project.json("cache", "gc", "--older-than=1h")["removed"] == []
    past, record = time.time() - 7200, min(project.folder.glob(".mtgraph/runs/*/run.json"))
    started = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(past))
    record.write_text(json.dumps(json.loads(record.read_text()) | {"started": started}))
    for path in project.folder.glob(".mtgraph/store/**/*"):
        os.utime(path, (past, past))

    [old] = project.json("cache", "gc", "--older-than=1h", "--dry-run")["removed"]
    assert (old["runs"], Path(old["path"]).exists()) == ([record.parent.name], True)
    size = project.json("cache", "ls")["bytes"]
    assert project.json("cache", "gc", f"--max-size={size - 1}")["removed"] == [old]
    assert not Path(old["path"]).exists()
    assert project.plan(TARGET).kinds("pending") == set()
    assert "expected an age" in project.mtgraph("cache", "gc", "--older-than=3", status=2).stderr


def altered(archive, folder):
    packing.unpack(archive, folder)
    (folder / "entry/output/stats.json").write_text("{}")
    packing.pack(folder / "entry", "entry", archive)


def of_another_task(archive, folder):
    shutil.copyfile(next(archive.parents[1].glob("dataset/*")), archive)


def cut_off(archive, folder):
    archive.write_bytes(archive.read_bytes()[:300])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (altered, "stats.json does not match its checksum"),
        (of_another_task, "it belongs to another task"),
        (cut_off, "damaged"),
    ],
)
def test_a_bad_entry_of_a_shared_cache_is_refused_and_made_again(project, tmp_path, spoil, message):
    [archive] = project.folder.glob("shared/clean/*")
    spoil(archive, tmp_path / "unpacked")
    spoilt, writes = archive.read_bytes(), ["--cache-write"] * (spoil == altered)
    tasks = project.run(TARGET, "--cache=shared", "--work-dir=second", *writes)
    assert (tasks.kinds("cached"), tasks.kinds("done")) == ({"dataset"}, {"clean"})
    assert message in tasks.stderr
    if writes:
        assert project.run(TARGET, "--cache=shared", "--work-dir=third").kinds("done") == set()
    else:
        assert archive.read_bytes() == spoilt


def test_a_cache_on_the_web_is_read_and_a_wrong_address_is_reported(project):
    shared = project.folder / "shared"
    files = {f"/{p.relative_to(shared)}": p.read_bytes() for p in shared.rglob("*") if p.is_file()}
    with server.serving(files) as web:
        assert project.run(TARGET, f"--cache={web.url}", "--work-dir=web").kinds("done") == set()
        assert "nothing has been written" in project.run(TARGET, f"--cache={web.url}/x").stderr
    unreachable = project.start("run", "run.yml", f"--cache={web.url}", "--work-dir=none")
    assert f"\nerror: {web.url}" in unreachable.communicate()[1]
    assert not list(project.folder.glob("none/store/*"))


def test_a_cache_on_s3(project, s3):
    cloud = Project(project.folder, s3)
    cloud.run(TARGET, "--cache=s3://models/cache", "--cache-write")
    assert cloud.run(TARGET, "--cache=s3://models/cache", "--work-dir=new").kinds("done") == set()


def test_the_workflows_pass_actionlint():
    if not shutil.which("actionlint"):
        pytest.skip("actionlint is not installed")
    assert subprocess.run(["actionlint", *WORKFLOWS], check=False).returncode == 0
