import random
import re
import signal
import struct
import time

import psutil
import pytest
import torch

from mtgraph.training import checkpoint_file
from support import toy
from support.project import TINY_TEACHER

TRAIN = ["--target", "train-teacher"]


def test_an_altered_checkpoint_is_not_loaded(tmp_path):
    path = tmp_path / "checkpoint"
    checkpoint_file.save(
        path, 7, {"model": {"weight": torch.full([64], 0.5), "step": torch.tensor(1)}}
    )
    assert checkpoint_file.load(path, int)[0] == 7
    path.write_bytes(path.read_bytes().replace(struct.pack("f", 0.5), struct.pack("f", 0.75), 1))
    assert checkpoint_file.load(path, int) is None


@pytest.mark.long(minutes=3)
def test_a_run_killed_five_times_ends_with_the_same_weights(project):
    project.configure(
        [{"name": project.write_pairs("train", toy.pairs(1200)), "trusted": True}],
        experiment={"spm-vocab-size": 400},
        teacher=TINY_TEACHER
        | {"dropout": 0.1, "epochs": 10, "averaging": 0.9, "accumulation": 2, "validate-every": 20},
        resources={"cores": 1},
    )
    undisturbed = project.run(*TRAIN, "--work-dir", "undisturbed")

    def saved():
        paths = project.folder.glob(".mtgraph/checkpoints/*/training.safetensors")
        return {path: path.stat().st_mtime_ns for path in paths}

    generator = random.Random(1)
    for kill in range(5):
        before, run = saved(), project.start("run", "run.yml", *TRAIN)
        while saved() == before:
            assert run.poll() is None
            time.sleep(0.005)
        time.sleep(generator.uniform(0, 0.1))
        if kill == 1:
            run.send_signal(signal.SIGINT)
        elif kill:
            run.kill()
        else:  # Lightning would end such a step with exit status 0, and without a model
            psutil.Process(run.pid).children()[0].terminate()
        _, shown = run.communicate()
        assert run.returncode
        if kill == 1:
            checkpoint = f"checkpoints/{min(saved()).parent.name}"
            assert re.search(f"stopped +train-teacher.*{checkpoint}", shown)
            assert checkpoint in project.mtgraph("why", "run.yml", "train-teacher").stdout
    [path] = saved()
    path.with_suffix(".draft").write_bytes(path.read_bytes()[:999])  # as a kill in mid-write leaves

    resumed = project.run(*TRAIN)
    assert "resuming from update" in resumed.stderr
    for name in ("stats.json", "model/model.safetensors"):
        ours, theirs = (tasks.output("train-teacher") / name for tasks in (resumed, undisturbed))
        assert ours.read_bytes() == theirs.read_bytes(), name
    assert not saved()
    assert re.search(r"loss [\d.]+, validation cross-entropy [\d.]+", undisturbed.stderr)
    assert "resuming" not in project.run(*TRAIN).stderr
    assert all(run["cost"]["core-seconds"] > 0 for run in project.json("runs")["runs"][:3])
