"""The ways in which both the tests and `make_samples.py` use mtgraph, all on its command line."""

import io
import runpy
import shutil
import signal
import sys
from unittest import mock

from releases import archives
from support.project import Project, until


def stored_project(release, folder):
    archives.unpack(release / "project.tar.xz", folder)
    return Project(folder)


def stored_configs(release, project):
    """Copies the release's configs beside the data that they name, and returns their names."""
    shutil.copytree(release / "configs", project.folder, dirs_exist_ok=True)
    return sorted(path.name for path in release.glob("configs/*.yml"))


def in_this_process(*arguments, stdin=""):
    """Runs a command that has to succeed, without the seconds that importing torch again takes."""
    given = io.TextIOWrapper(io.BytesIO(stdin.encode()), encoding="utf-8")
    printed = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True)
    argv, status = ["mtgraph", *map(str, arguments)], 0
    with mock.patch.multiple(sys, argv=argv, stdin=given, stdout=printed):
        try:
            runpy.run_module("mtgraph", run_name="__main__")
        except SystemExit as stop:
            status = stop.code
    assert not status
    return printed.buffer.getvalue().decode()


def translate(model, sources, *options):
    return in_this_process("translate", model, *options, stdin="\n".join(sources)).splitlines()


def interrupt_training(project, *options, once):
    """Presses Ctrl-C once the work directory has such a path, and returns the exit status."""
    endless = ["--set=teacher.epochs=100", "--target=train-teacher"]
    run = project.start("run", "run.yml", *endless, *options)
    until(lambda: run.poll() is not None or any(project.folder.glob(f".mtgraph/{once}")), 600)
    run.send_signal(signal.SIGINT)
    run.communicate()
    return run.returncode


def run_afresh(project):
    """Runs the stored config in an empty work directory, with the stored run as its baseline.

    The new model is barely trained, so the gate is told to tolerate any drop.
    """
    gate = "{baseline: 'run:.mtgraph', tolerances: {chrf: 100}}"
    changes = ["teacher.epochs=1", "export=null", "publish.location=new-shelf", f"gate={gate}"]
    changes.append("datasets.prompts=['file_train.[LANG]']")
    return project.run("--work-dir=afresh", *(f"--set={change}" for change in changes))
