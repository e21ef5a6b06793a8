"""A task is stored only under the checksums of what it really read."""

import json
import os
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from mtgraph import checksums
from mtgraph.errors import DataError, MtgraphError
from mtgraph.executors.process import Folders
from mtgraph.filters.scorers import builtin
from mtgraph.plan.spec import LocalFile
from mtgraph.store.inputs import AlteredError, Inputs
from mtgraph.store.watches import Watches
from mtgraph.tools import environment


def started(path, work):
    """Return the inputs of a task that reads this path, once it has been set up."""
    name = f"function/{path.name}"
    step = SimpleNamespace(files={name: LocalFile(str(path), checksums.of_input(path, name))})
    step.inputs = {}
    inputs, folders = Inputs(step, {}), Folders(work, work, work)
    folders.link_inputs({name: path})
    inputs.copy_scripts(folders.inputs)
    inputs.check()
    time.sleep(0.02)  # The clock of a file system ticks coarsely.
    return inputs


@pytest.mark.parametrize("given", ["data/train.en", "data"])
def test_a_file_that_is_overwritten_and_put_back_fails_the_task(tmp_path, given):
    (file := tmp_path / "data/train.en").parent.mkdir()
    file.write_text("right\n")
    before, inputs = file.stat(), started(tmp_path / given, tmp_path)
    file.write_text("wrong\n")
    file.write_text("right\n")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(AlteredError, match="has changed"):
        inputs.check()


HARMLESS = {
    "touch": Path.touch,
    "chmod": lambda file: file.chmod(0o600),
    "chmod to the same mode": lambda file: file.chmod(file.stat().st_mode),
    "a backup by hard link": lambda file: os.link(file, file.parents[1] / "backup"),
}


@pytest.fixture(params=["own file", "own folder", "stored file"])
def watched(request, tmp_path):
    """Return a file, and a function that starts a task which reads it."""
    (file := tmp_path / "data/train.en").parent.mkdir()
    file.write_text("right\n")

    def start():
        if request.param != "stored file":
            return started(file if request.param == "own file" else file.parent, tmp_path)
        stored = {file.name: SimpleNamespace(sha256=checksums.of_local_file(file))}
        parent = SimpleNamespace(
            output=file.parent, manifest=SimpleNamespace(under=lambda _: stored)
        )
        step = SimpleNamespace(files={}, inputs={"a": SimpleNamespace(task="parent", path="")})
        inputs = Inputs(step, {"parent": parent})
        time.sleep(0.02)
        return inputs

    return file, start


@pytest.mark.parametrize("change", HARMLESS)
def test_a_change_of_attributes_is_harmless_but_hides_no_write(watched, change):
    file, start = watched
    inputs = start()
    HARMLESS[change](file)
    inputs.check()
    before = file.stat()
    file.write_text("wrong\n")
    file.write_text("right\n")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(AlteredError):
        inputs.check()


def test_without_events_as_from_another_machine_only_new_attributes_pass(watched, monkeypatch):
    monkeypatch.setattr("mtgraph.store.inputs.Watches", lambda _: Watches([]))
    file, start = watched
    inputs = start()
    file.chmod(0o600)
    inputs.check()
    file.write_text("right\n")
    with pytest.raises(AlteredError):
        inputs.check()


def test_a_linked_subfolder_counts_by_what_it_leads_to(tmp_path):
    for name in ("first", "second", "model"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "weights").write_text(name)
    (tmp_path / "model/loop").symlink_to(tmp_path / "model")
    (link := tmp_path / "model/pooling").symlink_to(tmp_path / "first")
    before = checksums.of_input(tmp_path / "model")
    link.unlink()
    link.symlink_to(tmp_path / "second")
    assert checksums.of_input(tmp_path / "model") != before


@pytest.mark.parametrize("name", ["train.sh", "train.py"])
def test_a_corpus_with_the_suffix_of_a_script_is_hashed_as_bytes(tmp_path, name):
    found = set()
    for text, encoding in (("# jedan\n", "utf-8"), ("# dva\n", "utf-8"), ("# dva\n", "utf-16")):
        (tmp_path / name).write_text(text, encoding)
        found.add(checksums.of_input(tmp_path / name, "pairs"))
    assert len(found) == 3


def test_a_step_keeps_the_script_that_it_started_with(tmp_path):
    (script := tmp_path / "reward.py").write_text("SCALE = 1\n")
    inputs = started(script, tmp_path)
    script.write_text("SCALE = 2\n")
    inputs.check()
    assert (tmp_path / "inputs/function/reward.py").read_text() == "SCALE = 1\n"


def test_a_script_that_was_edited_before_the_step_started_is_refused(tmp_path):
    (script := tmp_path / "reward.py").write_text("SCALE = 1\n")
    name = "function/reward.py"
    step = SimpleNamespace(files={name: LocalFile(str(script), "0" * 64)}, inputs={})
    Folders(tmp_path, tmp_path, tmp_path).link_inputs({name: script})
    with pytest.raises(MtgraphError, match="has changed"):
        Inputs(step, {}).copy_scripts(tmp_path / "inputs")


def test_a_scorer_or_a_toolchain_of_a_later_format_is_refused(tmp_path):
    for name in ("scorer.json", "toolchain.json"):
        (tmp_path / name).write_text(json.dumps({"format": 9}))
    with pytest.raises(DataError, match=r"scorer\.json has format 9"):
        next(builtin.score(SimpleNamespace(folder=tmp_path), []))
    with pytest.raises(DataError, match=r"toolchain\.json has format 9"):
        environment.python_of([tmp_path])
