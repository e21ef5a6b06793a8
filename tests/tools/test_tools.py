"""The machinery of toolchains, with a made-up tool. tests/toolchains has the real ones."""

import hashlib
import io
import json
import random
import shutil
import subprocess
import sysconfig
import tarfile

import pytest

from mtgraph.config import toolchains
from mtgraph.errors import DataError, MtgraphError, TransientError, UsageError
from mtgraph.events import Events
from mtgraph.tools import archives, download, prerequisites
from mtgraph.tools.tool import Tool
from support import toy
from support.project import REPOSITORY, Project
from support.server import serving


@pytest.fixture
def with_hello(project, tmp_path):
    """A copy of mtgraph with one more toolchain, whose source is in a local repository."""
    for folder in ("pipeline", "taskcluster", "configs", "toolchains"):
        shutil.copytree(REPOSITORY / folder, tmp_path / folder)
    source, hello = tmp_path / "source", tmp_path / "toolchains" / "hello"
    source.mkdir()
    hello.mkdir()
    (source / "hello").write_text("#!/bin/sh\necho Hello\n")
    script = (
        "git init -q; git add .; git -c user.name=a -c user.email=a@b commit -qm a; git rev-parse @"
    )
    revision = subprocess.check_output(script, shell=True, cwd=source, text=True).strip()
    described = {
        "description": "a greeting",
        "python": [sysconfig.get_python_version()],
        "platforms": [sysconfig.get_platform()],
        "alternative": "stay silent",
        "source": {"repository": str(source), "revision": revision},
    }
    (hello / "toolchain.yml").write_text(json.dumps(described))
    (hello / "recipe.sh").write_text('install -D "$SOURCE/hello" "$OUT/bin/hello"\n')
    project.env |= {"PYTHONPATH": str(tmp_path / "pipeline"), "XDG_CACHE_HOME": str(tmp_path / "c")}
    project.configure([project.write_pairs("a", toy.pairs(3))], toolchains=["hello"])
    return hello


def test_a_toolchain_is_fetched_built_and_shared_between_work_directories(project, with_hello):
    tasks = project.run("--target", "toolchain")
    assert [task["label"] for task in tasks] == ["fetch-hello", "toolchain-hello"]
    assert (
        subprocess.check_output([tasks.output("toolchain") / "toolchain/bin/hello"]) == b"Hello\n"
    )
    with (with_hello / "recipe.sh").open("a") as recipe:
        recipe.write("# A comment.\n")
    assert project.run("--target", "toolchain", "--work-dir", "other").kinds("done") == set()


def test_a_missing_program_stops_the_run_before_it_starts(project, with_hello):
    described = json.loads((with_hello / "toolchain.yml").read_text())
    described |= {"programs": {"no-such-program": "some-package"}, "headers": {"gone.h": "libgone"}}
    (with_hello / "toolchain.yml").write_text(json.dumps(described))
    assert project.mtgraph("run", "run.yml", status=2).stderr.endswith(
        "error: building hello needs no-such-program, gone.h. On Debian or Ubuntu: "
        "`sudo apt-get install libgone some-package`. Or stay silent\n"
    )


@pytest.mark.parametrize(
    ("function", "value", "message"),
    [
        ("get_platform", "macosx-14.0-arm64", "this is macosx-14.0-arm64; set `teacher.engine`"),
        ("get_python_version", "3.13", "needs Python 3.11 or 3.12"),
    ],
)
def test_an_unsupported_machine_is_told_the_alternative(monkeypatch, function, value, message):
    monkeypatch.setattr(sysconfig, "get_platform", lambda: "linux-x86_64")
    monkeypatch.setattr(sysconfig, function, lambda: value)
    with pytest.raises(UsageError, match=message):
        prerequisites.check(["marian"])


def test_a_config_gets_only_the_toolchains_that_it_needs(tmp_path):
    def built(*arguments):
        tasks = json.loads(Project(tmp_path).mtgraph("plan", *arguments, "--json").stdout)["tasks"]
        return {task["label"].partition("-")[2] for task in tasks if task["kind"] == "toolchain"}

    assert built("quickstart") == set()
    assert built("marian-bicleaner") == {"marian", "kenlm", "bicleaner"}
    assert built("marian-bicleaner", "--set=experiment.bicleaner.default-threshold=0") == {"marian"}


def test_marian_for_the_cpu_has_the_same_source_and_recipe_but_needs_no_cuda():
    for_gpus, for_the_cpu = (toolchains.known()[f"marian-source{end}"] for end in ("", "-cpu"))
    assert for_the_cpu.source == for_gpus.source
    for file in ("recipe.sh", "driver.py"):
        assert toolchains.file_of("marian-source-cpu", file).parent.name == "marian-source"
    assert toolchains.with_needs(["marian-source-cpu"]) == ["marian-source-cpu"]
    assert for_the_cpu.environment["GPU_ARCHITECTURES"] == ""
    assert "90" in for_gpus.environment["GPU_ARCHITECTURES"].split()  # the H100


@pytest.mark.parametrize("name", toolchains.known())
def test_toolchains_are_pinned_and_their_drivers_stand_alone(name):
    assert all("==" in line for line in toolchains.requirements(name))
    driver = toolchains.file_of(name, "driver.py")
    assert not driver or "mtgraph" not in driver.read_text()


def test_a_tool_keeps_its_state_and_its_death_is_an_error(tmp_path):
    (tmp_path / "driver.py").write_text(
        "import os\nseen = []\n"
        "def note(text):\n    print('noise'); seen.append(text); return seen\n"
        "def abort():\n    os.abort()\n"
    )
    with Tool(tmp_path).session() as call:
        call("note", text="a\nb")
        assert call("note", text="語") == ["a\nb", "語"]
        with pytest.raises(MtgraphError, match="stopped with signal 6"):
            call("abort")


DATA = random.Random(0).randbytes(300_000)


@pytest.fixture
def fetch(tmp_path, monkeypatch):
    monkeypatch.setattr(download, "_FIRST_PAUSE_SECONDS", 0)
    return lambda url, sha256=None: download.download(url, tmp_path, Events(tmp_path / "e"), sha256)


def test_a_dropped_download_is_resumed(fetch):
    with serving({"/data": DATA}) as server:
        server.faults += ["cut", 503, "cut"]
        assert fetch(f"{server.url}/data", hashlib.sha256(DATA).hexdigest()).read_bytes() == DATA
    assert [start for _, start in server.requests] == [
        None,
        *["bytes=150000-"] * 2,
        "bytes=225000-",
    ]


def test_downloads_that_are_not_the_data_are_refused(fetch):
    with serving({"/page": b"\n<!DOCTYPE html><p>Sorry", "/data": DATA}) as server:
        for path, sha256, message in [
            ("page", None, "a web page, not data"),
            ("data", "0" * 64, "but the config asks for 0000"),
            ("gone", None, "answered 404"),
        ]:
            with pytest.raises(DataError, match=message):
                fetch(f"{server.url}/{path}", sha256)
        server.faults += [500] * 5
        with pytest.raises(TransientError, match="gave up after 5 tries"):
            fetch(f"{server.url}/data")


def test_downloads_go_through_a_proxy(fetch, monkeypatch):
    with serving({"http://127.0.0.2/data": DATA}) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.setenv("NO_PROXY", "")
        assert fetch("http://127.0.0.2/data").read_bytes() == DATA


@pytest.mark.parametrize(
    ("name", "size", "message"), [("../escape", 1, "safely"), ("zeros", 70 << 20, "expands more")]
)
def test_an_archive_stays_in_its_folder_and_its_limit(tmp_path, name, size, message):
    with tarfile.open(tmp_path / "a.tgz", "w:gz") as archive:
        member = tarfile.TarInfo(name)
        member.size = size
        archive.addfile(member, io.BytesIO(bytes(size)))
    with pytest.raises(DataError, match=message):
        archives.extract(tmp_path / "a.tgz", tmp_path / "out", "a.tgz")
    assert [path.name for path in tmp_path.iterdir()] == ["a.tgz"]
