"""What a GPU run turns on, turned on without a GPU; and a device that refuses to be read."""

import contextlib
import math
import multiprocessing
import os
import signal
import sys

import numpy as np
import pytest
import torch
from lightning import Callback, Trainer
from lightning.pytorch.accelerators import CPUAccelerator
from lightning.pytorch.strategies import SingleDeviceStrategy

from mtgraph.errors import MtgraphError, UsageError
from mtgraph.models import device, gpu_check
from mtgraph.models.formats.native_folder import StoredModel
from mtgraph.models.networks import native
from mtgraph.steps import train as train_step
from mtgraph.training.engines import torch as engine
from mtgraph.training.rl.policy import Policy
from mtgraph.training.rl.rollouts import Rollouts
from support import aligning, toy, training
from support.models import random_model
from support.training import Interrupt, stats, train, tune

LOSS = "validation-cross-entropy"
SHORT = {"epochs": 2, "dropout": 0.1, "validate-every": 9}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    return aligning.aligned(training.write_inputs(tmp_path_factory.mktemp("inputs")))


@pytest.fixture(scope="module")
def plain(inputs, tmp_path_factory):
    return train(inputs, tmp_path_factory.mktemp("plain"), SHORT)


def test_loader_workers_change_no_weight_and_leave_nothing_open(
    inputs, plain, tmp_path, monkeypatch
):
    (long := tmp_path / ("x" * 200)).mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(long))
    with pytest.raises(InterruptedError):
        train(inputs, long, SHORT, [Interrupt(25)], loader_workers=2)
    outputs = train(inputs, long, SHORT, loader_workers=2)
    ours, theirs = (StoredModel.load(folder / "model").weights for folder in (outputs, plain))
    assert all(np.array_equal(ours[name], theirs[name]) for name in ours)
    assert not multiprocessing.active_children()
    with open("/proc/self/maps") as maps:  # noqa: PTH123
        assert str(long) not in maps.read()


def test_a_dead_loader_worker_is_an_error(inputs, tmp_path):
    class KillWorker(Callback):
        def on_train_batch_start(self, trainer, module, *_):
            if module.progress.updates == 3:
                os.kill(multiprocessing.active_children()[0].pid, signal.SIGKILL)

    with pytest.raises(MtgraphError, match=r"a loader worker died .* resources.loader-workers"):
        train(inputs, tmp_path, {"epochs": 100}, [KillWorker()], loader_workers=1)


def test_mixed_precision_learns_what_float32_does(tmp_path):
    class Watch(Callback):
        def on_train_start(self, trainer, module):
            layer = module.network.encoder[0].feed_forward.up
            layer.register_forward_hook(lambda _, __, output: seen.add(output.dtype))

    seen = set()
    inputs = training.write_inputs(tmp_path / "inputs", pairs=120)  # most CPUs only emulate it
    mixed = train(inputs, tmp_path / "mixed", {"epochs": 1, "precision": "bfloat16"}, [Watch()])
    full = train(inputs, tmp_path / "full", {"epochs": 1})
    assert seen == {torch.bfloat16}
    assert stats(mixed)[LOSS] == pytest.approx(stats(full)[LOSS], abs=0.05)
    assert stats(mixed)[LOSS] < math.log(400) - 0.5


def test_tuning_in_mixed_precision_starts_at_its_reference_and_moves(inputs, plain, tmp_path):
    rl = {"algorithm": "ppo", "precision": "bfloat16", "steps": 4, "prompts": 4, "batch-size": 16}
    with device.borrowed():
        found = stats(tune(inputs, plain / "model", tmp_path, rl))
    assert found["curve"][1]["ratio"] == pytest.approx(1, abs=0.01)
    assert found["validation"][0]["kl"] == 0 < found["validation"][-1]["kl"] < math.inf


class MetaAccelerator(CPUAccelerator):
    def setup_device(self, where):
        pass


@pytest.mark.parametrize(("optimizer", "guidance"), [("muon", 0.0), ("adamw", 0.0), ("muon", 0.1)])
def test_a_training_step_reads_nothing_back_and_has_no_tensor_on_the_host(
    inputs, tmp_path, monkeypatch, optimizer, guidance
):
    """A meta tensor has no values to read, and cannot be combined with a CPU tensor."""
    for module in ("adam", "optimizer"):  # the fused kernel exists there, but is not listed
        patched = sys.modules[f"torch.optim.{module}"]
        monkeypatch.setattr(patched, "_device_dtype_check_for_fused", lambda *_: None)
    monkeypatch.setattr(SingleDeviceStrategy, "teardown", lambda _: None)  # it copies to the CPU
    monkeypatch.setattr("mtgraph.training.callbacks._EARLY_UPDATES", ())  # it reports their loss
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: contextlib.nullcontext())  # not on meta
    trainer = Trainer(
        strategy=SingleDeviceStrategy("meta", MetaAccelerator()),
        num_sanity_val_steps=0,
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )
    teacher = {"epochs": 1000, "accumulation": 2, "averaging": 0.9, "dropout": 0.1}
    teacher["guided-alignment"] = guidance
    settings = training.settings_for(training.SMALL | teacher | {"optimizer": optimizer})
    job = train_step.training_job(settings, training.job(inputs, tmp_path))
    with pytest.raises(InterruptedError):
        engine.fit_with(trainer, job, [Interrupt(3)])
    assert trainer.lightning_module.device.type == "meta"


def test_scoring_rollouts_reads_nothing_back_and_has_no_tensor_on_the_host(tmp_path):
    meta = torch.device("meta")
    policy = Policy(native.trainable(random_model(tmp_path)).network.to(meta), 0.7)
    rollouts = Rollouts([[5, 0], [6, 7, 0]], [[8, 0], [9, 9, 0], [0], [4, 0]], [0, 0, 1, 1], meta)
    judged = policy(rollouts.take([3, 0]))
    (judged.log_probabilities + judged.values).sum().backward()
    assert judged.values.shape == (2, 2)
    assert all(weight.grad.device == meta for weight in policy.parameters())


def test_gpus_that_torch_cannot_use_stop_a_run_before_any_task(project):
    if torch.cuda.is_available():
        pytest.skip("torch can use a GPU here")
    (programs := project.folder / "bin").mkdir()
    (programs / "nvidia-smi").write_text("#!/bin/sh\necho 0\n")
    (programs / "nvidia-smi").chmod(0o755)
    project.env["PATH"] = f"{programs}{os.pathsep}{os.environ['PATH']}"
    project.configure([project.write_pairs("train", toy.pairs(100))])
    message = project.mtgraph("run", "run.yml", status=2).stderr
    assert "Install" in message
    assert "resources.gpus: 0" in message
    assert not (project.folder / ".mtgraph/store").exists()
    assert project.run("--target=dataset").kinds("done") == {"dataset"}


def fails(message):
    def fail():
        raise RuntimeError(message)

    return fail


@pytest.mark.parametrize(
    ("driver", "capability", "advice"),
    [
        ("The NVIDIA driver on your system is too old (found version 12020).", (8, 0), "580"),
        (None, (7, 0), "sm_70, but only for sm_75, sm_90. Install a build of torch for CUDA 12.6"),
        (None, (12, 0), "Install a build of torch for the newest CUDA"),
    ],
)
def test_an_old_driver_or_gpu_is_told_what_to_install(monkeypatch, driver, capability, advice):
    monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: True)
    monkeypatch.setattr(torch.version, "cuda", "13.0")
    monkeypatch.setattr(torch.cuda, "init", fails(driver) if driver else lambda: None)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda: "GPU")
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: capability)
    monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "sm_90"])
    no_kernel = fails("CUDA error: no kernel image is available for execution on the device")
    monkeypatch.setattr(gpu_check, "_run_kernels", no_kernel)
    with pytest.raises(UsageError, match=advice):
        gpu_check.require(1)
