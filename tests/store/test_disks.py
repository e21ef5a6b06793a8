"""Runs under a long path, on a file system that behaves like NFS, and on a disk that fills."""

import errno
import json
import os
import random
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from mtgraph import locks
from mtgraph.events import EventReader
from mtgraph.store import full_disks, leases, packing
from mtgraph.store.store import Store
from support import disks, toy
from support.project import TINY_TEACHER, Project, until

MEGABYTE = 1 << 20


@pytest.fixture
def nfs(tmp_path):
    with disks.like_nfs(tmp_path) as folder:
        yield folder


def test_a_step_can_open_sockets_under_a_long_path_and_its_files_stay_on_that_disk(tmp_path):
    project = Project(disks.deep_folder(tmp_path))
    project.env["TMPDIR"] = str(project.folder)  # the user's own is too long as well
    project.configure([project.write_pairs("a", toy.pairs(3))])
    code = """
        import multiprocessing, os, socket, subprocess, tempfile
        with multiprocessing.get_context("spawn").Manager() as manager:
            listener = manager.address
        socket.socket(socket.AF_UNIX).bind(os.path.join(tempfile.mkdtemp(), "of-another-library"))
        of_a_tool = subprocess.check_output(["mktemp"], text=True).strip()
        files = [str(job.scratch), os.path.realpath(of_a_tool)]
        job.write_json("seen.json", {"listener": listener, "files": files})
    """
    disks.before_step(project, "dataset", code)
    seen = json.loads((project.run("--target=dataset").output("dataset") / "seen.json").read_text())
    assert all(Path(file).is_relative_to(project.folder / ".mtgraph") for file in seen["files"])
    assert not Path(seen["listener"]).parents[1].exists()


def left_behind(work_dir):
    folders = ("running", "locks", "leases", "checkpoints", "trash")
    return [path for name in folders for path in work_dir.glob(f"{name}/*")]


@pytest.mark.long(minutes=1)
def test_the_whole_graph_runs_on_nfs_and_is_shared_and_collected_there(nfs):
    project = Project(nfs)
    project.configure(
        [project.write_pairs("a", toy.pairs(400))],
        experiment={"spm-vocab-size": 400},
        teacher=TINY_TEACHER | {"epochs": 1},
        rl={"steps": 1, "prompts": 2},
        gate={},
        resources={"cores": 1, "loader-workers": 2},
    )
    tasks = project.run("--cache=shared", "--cache-write")
    assert {"train-teacher", "rl-finetune", "export", "report"} <= tasks.kinds("done")
    assert "shared cache" not in tasks.stderr

    with (tasks.output("merge") / "corpus.de.zst").open("rb") as still_read:
        assert project.json("cache", "gc", "--max-size=0")["bytes"] == 0
        assert not list(nfs.glob(".mtgraph/store/*/*"))
        assert project.run("--cache=shared").kinds("done") == set()
        assert still_read.read()
    assert project.json("cache", "verify")["damaged"] == []
    project.json("cache", "gc", "--older-than=1d")
    until(lambda: not left_behind(nfs / ".mtgraph"), 10)


def test_files_that_outlive_their_step_on_nfs_fail_nothing_and_are_not_stored(nfs):
    project = Project(nfs)
    project.configure([project.write_pairs("a", toy.pairs(3))])
    code = """
        import os, subprocess
        held = [open(folder / "held", "w") for folder in (job.scratch, job.checkpoint, job.outputs)]
        os.remove(job.outputs / "held")
        descriptors = [file.fileno() for file in held]
        daemon = subprocess.Popen(["sleep", "120"], pass_fds=descriptors, start_new_session=True)
        job.write_json("daemon.json", daemon.pid)
    """
    disks.before_step(project, "dataset", code)
    output = project.run("--target=dataset", "--cache=shared", "--cache-write").output("dataset")
    assert list(output.glob(".fuse_hidden*"))
    os.kill(json.loads((output / "daemon.json").read_text()), 9)
    until(lambda: not list(output.glob(".fuse_hidden*")))

    assert project.run("--target=dataset").kinds("cached") == {"dataset"}
    until(lambda: not left_behind(nfs / ".mtgraph"), 10)
    [archive] = nfs.glob("shared/dataset/*")
    packing.unpack(archive, nfs / "unpacked")
    assert {p.name for p in nfs.glob("unpacked/entry/output/*")} == {
        p.name for p in output.iterdir()
    }


def test_a_claim_gets_an_empty_room_although_a_file_of_the_last_is_still_open(nfs):
    store = Store(nfs)
    with store.claim("key") as claim:
        claim.draft.mkdir(parents=True)
        still_open = (claim.draft / "file").open("w")
    with still_open, store.claim("key") as claim:
        assert not claim.room.exists()


def test_a_lock_on_nfs_has_one_holder_and_its_removed_file_is_no_lease(nfs):
    store, holders = Store(nfs), []

    def contend(number):
        for _ in range(100):
            with locks.try_lock(store.lock("key")) as lock:
                if lock is not None:
                    holders.append(number)
                    store.sweep()
                    assert holders.pop() == number
                    assert not holders

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(contend, range(4)))

    with leases.holding(store, "ended", []):
        [path] = nfs.glob("leases/*")
        reader = path.open("rb")
    with reader:
        hidden = list(nfs.glob("leases/.fuse_hidden*"))
        assert leases.live(store) == []
        assert list(nfs.glob("leases/*")) == hidden != []  # NFS would refuse to remove it


def test_events_that_nfs_still_shows_as_zeros_are_read_once_they_arrive(tmp_path):
    (path := tmp_path / "events").write_bytes(b'{"n": 1}\n' + bytes(9) + b'{"n": 3}\n')
    reader = EventReader(path)
    assert reader.read_new() == [{"n": 1}]
    path.write_bytes(b'{"n": 1}\n{"n": 2}\n{"n": 3}\n')
    assert reader.read_new() == [{"n": 2}, {"n": 3}]


def run_with_small_disk(project, folder, *arguments, free=None, status=1):
    """Returns what a run of the dataset's task prints. That task writes about 100 kB."""
    noise = random.Random(1)
    pairs = [(noise.randbytes(50).hex(), noise.randbytes(50).hex()) for _ in range(1000)]
    project.configure([project.write_pairs("a", pairs)])
    command = [sys.executable, "-m", "mtgraph", "run", "run.yml", "--target=dataset", *arguments]
    done = disks.with_small_disk(project, project.folder / folder, MEGABYTE, *command, free=free)
    assert done.returncode == status, done.stderr
    assert "\nTraceback" not in done.stderr
    return done.stderr


FILL = "import subprocess; subprocess.run(['cp', '/dev/zero', {}], stderr=subprocess.DEVNULL)\n"
DIE_IN_SILENCE = "import os; os._exit(1)"


@pytest.mark.parametrize(
    ("disk", "free", "code", "what", "where"),
    [
        (".mtgraph", 0, "", "the store", ".mtgraph"),
        (".mtgraph/runs", 0, "", "the run's record", ".mtgraph/runs/2"),
        (".mtgraph", 60_000, "", "its output", ".mtgraph/running/"),
        (".mtgraph", None, FILL.format("job.outputs") + DIE_IN_SILENCE, "its output", ".mtgraph/"),
        (".mtgraph/runs", None, "print('x' * 2_000_000)", "its log", ".mtgraph/runs/2"),
        (".mtgraph/manifests", 0, "", "the store", ".mtgraph"),
        (
            "xdg",
            None,
            "open('xdg/mtgraph/a', 'wb').write(bytes(1 << 21))",
            "mtgraph's cache folder",
            "xdg/mtgraph",
        ),
    ],
    ids=["lease", "record", "output", "silent-tool", "log", "commit", "cache-folder"],
)
def test_a_full_disk_is_named(project, disk, free, code, what, where):
    project.env["XDG_CACHE_HOME"] = str(project.folder / "xdg")
    disks.before_step(project, "dataset", code)
    stderr = run_with_small_disk(project, disk, free=free)
    assert f"the disk is full: cannot write {what} at {project.folder}/{where}" in stderr


def test_a_disk_that_was_full_only_until_the_step_tidied_up_is_named(project):
    disks.before_step(project, "dataset", "(job.scratch / 'a').write_bytes(bytes(1 << 21))")
    stderr = run_with_small_disk(project, ".mtgraph")
    assert f"full, in one of these places: its temporary files at {project.folder}/" in stderr


def test_a_full_shared_cache_is_a_warning_that_names_it(project):
    options = ["--cache=shared", "--cache-write"]
    stderr = run_with_small_disk(project, "shared", *options, free=40_000, status=0)
    assert f"the disk is full: cannot write the shared cache at {project.folder}/shared" in stderr


def test_an_entry_can_be_discarded_with_no_room_for_even_a_folder(tmp_path, monkeypatch):
    """A folder takes a block on ext4, but none on the tmpfs that a test can fill."""
    store = Store(tmp_path)
    (folder := store.folder("dataset", "key")).mkdir(parents=True)

    def refuse(path, **options):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), path)

    with store.claim("key") as claim:
        monkeypatch.setattr(Path, "mkdir", refuse)
        claim.discard(folder)
    assert not folder.exists()


def test_a_used_up_quota_is_named(project):
    """Only an administrator can set a real one, so the step raises what the kernel would."""
    project.configure([project.write_pairs("a", toy.pairs(3))])
    exceeded = OSError(errno.EDQUOT, os.strerror(errno.EDQUOT))
    disks.before_step(project, "dataset", f"raise {exceeded!r}")
    assert "failed: your disk quota is used up" in project.run("--target=dataset", status=1).stderr
    with (
        pytest.raises(full_disks.FullDiskError, match="quota is used up: cannot write the store"),
        full_disks.writing("the store", project.folder),
    ):
        raise exceeded
