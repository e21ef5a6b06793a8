"""Runs under a long path, on a file system that behaves like NFS, and on a disk that fills."""

import json
from pathlib import Path

from support import disks, toy
from support.project import Project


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
