"""Training, resuming, tuning and decoding on a real GPU, each beside the same on the CPU."""

import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from lightning import Callback

from mtgraph.errors import MtgraphError
from mtgraph.inference import beam_search
from mtgraph.inference.generation import generate
from mtgraph.models import device
from mtgraph.models.formats.native_folder import StoredModel
from mtgraph.models.networks import native
from support import toy
from support.training import Interrupt, stats, train, tune

LOSS = "validation-cross-entropy"
SOURCES, REFERENCES = map(list, zip(*toy.pairs(100, 2100), strict=True))


@pytest.fixture(scope="module")
def on_cpu(inputs, tmp_path_factory):
    return train(inputs, tmp_path_factory.mktemp("cpu"))


@pytest.fixture(scope="module")
def half_trained(inputs, tmp_path_factory):
    return train(inputs, tmp_path_factory.mktemp("half"), {"epochs": 3}) / "model"


def weights(outputs):
    return StoredModel.load(outputs / "model").weights


def test_the_check_before_a_run_passes_and_counts_the_gpus():
    def check(gpus):
        command = [sys.executable, "-m", "mtgraph.models.gpu_check", str(gpus)]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    present = torch.cuda.device_count()
    assert check(present).returncode == 0
    assert f"finds only {present} of {present + 1} GPUs" in check(present + 1).stdout


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 0.01), (None, 0.03)])
def test_training_learns_what_it_learns_on_the_cpu(inputs, on_cpu, tmp_path, precision, tolerance):
    ours = stats(train(inputs, tmp_path, {"precision": precision}, gpus=1))
    assert ours["updates"] == stats(on_cpu)["updates"]
    assert ours[LOSS] == pytest.approx(stats(on_cpu)[LOSS], abs=tolerance)
    assert ours[LOSS] < 0.3


def test_several_gpus_learn_what_one_cpu_does(inputs, on_cpu, tmp_path):
    if torch.cuda.device_count() < 2:
        pytest.skip("this machine has one GPU")
    ours = stats(train(inputs, tmp_path, {"max-hours": 1}, gpus=torch.cuda.device_count()))
    assert ours[LOSS] == pytest.approx(stats(on_cpu)[LOSS], abs=0.03)


@pytest.mark.parametrize("optimizer", ["muon", "adamw"])
def test_a_training_step_never_waits_for_the_gpu(inputs, tmp_path, optimizer):
    class ForbidSyncs(Callback):
        def on_train_batch_start(self, trainer, module, *_):
            torch.cuda.set_sync_debug_mode("error" if module.progress.updates > 1 else "default")

    # Batches of over 3,072 tokens take another way through the embeddings' backward pass.
    teacher = {"epochs": 1000, "batch-tokens": 4000, "averaging": 0.9, "dropout": 0.1}
    teacher |= {"optimizer": optimizer, "accumulation": 2}
    many = tmp_path / "many"
    many.mkdir()
    for path in inputs.iterdir():  # zstd files can be joined
        if path.name.startswith("corpus"):
            (many / path.name).write_bytes(path.read_bytes() * 20)
        else:
            (many / path.name).symlink_to(path)
    try:
        with pytest.raises(InterruptedError):
            train(many, tmp_path, teacher, [Interrupt(12), ForbidSyncs()], gpus=1)
    finally:
        torch.cuda.set_sync_debug_mode("default")


def test_attention_does_not_go_through_cudnn_and_the_caller_gets_it_back(inputs, tmp_path):
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        train(inputs, tmp_path, {"epochs": 1}, gpus=1)
    attention = {event.key for event in profile.key_averages() if "attention" in event.key}
    assert any("efficient" in name for name in attention)
    assert not any("cudnn" in name for name in attention)
    assert torch.backends.cuda.cudnn_sdp_enabled()
    assert torch.get_float32_matmul_precision() == "highest"


@pytest.mark.parametrize(("before", "after"), [(1, 1), (1, 0), (0, 1)])
def test_training_resumes_on_either_device(inputs, tmp_path, before, after):
    teacher = {"averaging": 0.9, "dropout": 0.1 if before == after else 0}
    whole = train(inputs, tmp_path / "whole", teacher, gpus=1)
    with pytest.raises(InterruptedError):
        train(inputs, tmp_path / "parts", teacher, [Interrupt(70)], gpus=before)
    resumed = train(inputs, tmp_path / "parts", teacher, gpus=after)
    assert "resuming from update" in (resumed / "events.jsonl").read_text()
    assert stats(resumed)["updates"] == stats(whole)["updates"]
    assert stats(resumed)[LOSS] == pytest.approx(stats(whole)[LOSS], abs=0.03)
    if before == after:
        name = "embedding.weight"
        np.testing.assert_allclose(weights(resumed)[name], weights(whole)[name], atol=0.02)


def test_running_out_of_gpu_memory_is_explained(inputs, tmp_path):
    class Exhaust(Callback):
        def on_train_batch_start(self, trainer, module, *_):
            torch.empty(1 << 42, device=module.device)

    with pytest.raises(MtgraphError, match=r"memory ran out .* halve teacher.batch-tokens"):
        train(inputs, tmp_path, callbacks=[Exhaust()], gpus=1)


@pytest.mark.parametrize(
    "rl",
    [{"algorithm": "ppo", "batch-size": 64}, {"algorithm": "grpo"}],
    ids=["ppo", "grpo"],
)
def test_tuning_gains_as_it_does_on_the_cpu(inputs, half_trained, tmp_path, rl):
    """The devices draw different samples, so only the starts are the same."""
    with device.borrowed():
        ours, theirs = (
            stats(tune(inputs, half_trained, tmp_path / str(gpus), rl, gpus=gpus))["validation"]
            for gpus in (1, 0)
        )
    assert ours[0]["kl"] == pytest.approx(0, abs=1e-3)
    assert ours[0]["chrf"] == pytest.approx(theirs[0]["chrf"], abs=2)
    gain, gain_on_cpu = (scores[-1]["chrf"] - scores[0]["chrf"] for scores in (ours, theirs))
    print(f"chrF gained: {gain:.1f} on the GPU, {gain_on_cpu:.1f} on the CPU")
    assert gain > gain_on_cpu / 2 > 2


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_decoding_gives_what_it_gives_on_the_cpu(on_cpu, dtype):
    model = native.load(on_cpu / "model")
    sources = model.tokenizers.src.encode(SOURCES)

    def translations():
        greedy = generate(model.network, sources)
        return list(
            map(
                model.tokenizers.trg.decode,
                greedy + beam_search.search(model.network, sources, 1, 4),
            )
        )

    expected = translations()
    assert sum(map(str.__eq__, expected, REFERENCES * 2)) > 160
    with device.borrowed():
        model.network.to(where := device.claim(os.cpu_count(), gpus=1))
        with device.autocast(where, dtype):
            assert sum(map(str.__eq__, translations(), expected)) >= 196
