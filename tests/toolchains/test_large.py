"""The toolchains of several gigabytes. Their libraries are real, and their models made up."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from mtgraph.errors import DataError
from mtgraph.filters.scorers import bicleaner_ai
from mtgraph.metrics.comet import Comet
from mtgraph.tools.tool import Tool
from support import hub_server, toy
from support.project import TINY_TEACHER
from support.scoring import scores_by_set


def model_maker(tool, folder):
    folder.mkdir()
    (folder / "built").symlink_to(tool.folder / "built")
    shutil.copy(Path(__file__).with_name("tiny_models.py"), folder / "driver.py")
    return Tool(folder)


def test_the_cuda_toolkit_compiles_and_links_after_a_move(built, tmp_path):
    toolkit = tmp_path / "moved"
    shutil.copytree(built("cuda-toolkit").folder / "built/cuda-toolkit", toolkit, symlinks=True)
    (tmp_path / "a.cu").write_text("__global__ void k() {}\nint main() { k<<<1, 1>>>(); }\n")
    subprocess.run([toolkit / "bin/nvcc", "a.cu", "-lcublas", "-o", "a"], cwd=tmp_path, check=True)
    assert b".nv_fatbin" in (tmp_path / "a").read_bytes()
    shutil.rmtree(toolkit)


def test_marian_is_built_from_its_source_and_trains(project):
    """It fetches Marian from GitHub and compiles it, which can take an hour."""
    project.configure(
        [{"name": project.write_pairs("train", toy.pairs(1500)), "trusted": True}],
        experiment={"spm-vocab-size": 400},
        teacher=TINY_TEACHER
        | {"engine": "marian", "marian-toolchain": "marian-source-cpu"}
        | {"epochs": 12, "learning-rate": 0.005},
        resources={"cores": 1},
    )
    building = project.start("run", "run.yml", "--target", "toolchain")
    _, errors = building.communicate()  # with no time limit
    assert building.returncode == 0, errors
    metrics = json.loads((project.run().output("evaluate") / "metrics.json").read_text())
    assert metrics["chrf"]["score"] > 80


def test_comet_scores_as_its_own_predict_does(built, tmp_path):
    comet, checkpoint = built("comet"), tmp_path / "checkpoints/model.ckpt"
    samples = [{"src": src, "mt": trg[:20], "ref": trg} for src, trg in toy.pairs(40)]
    with model_maker(comet, tmp_path / "maker").session() as call:
        call("comet", folder=tmp_path)
        expected = call("comet_predict", checkpoint=checkpoint, samples=samples)
    with comet.session() as call:
        scores = call("score", checkpoint=checkpoint, device="cpu", samples=samples)
    assert len(set(scores)) > 30
    assert scores == pytest.approx(expected, abs=1e-4)


def test_comet_rewards_measures_and_needs_its_references(built, project, tmp_path):
    with model_maker(built("comet"), tmp_path / "maker").session() as call:
        (project.folder / "comet").mkdir()
        call("comet", folder=project.folder / "comet")
    project.configure(
        [{"name": project.write_pairs("train", toy.pairs(600)), "trusted": True}],
        experiment={"spm-vocab-size": 400},
        teacher=TINY_TEACHER,
        rl={"steps": 3, "prompts": 2, "reward": {"comet": 1}, "comet-model": "comet"},
    )
    tasks = project.run("--set=evaluation={metrics: [comet], comet-model: comet}")
    assert tasks.stats("rl-finetune")["steps"] == 3
    assert "COMET" in (tasks.output("report") / "summary.md").read_text()
    files = ["--trg=de", "--hyp=train.de", "--ref=train.de", "--source=train.en"]
    scored = project.mtgraph("score", *files, "--metric=comet", "--comet-model=comet")
    assert "|refs:1" in scored.stdout
    assert (
        "needs references" in project.run("--set=datasets.prompts=[file_train.en]", status=1).stderr
    )


def test_comet_needs_no_network_once_its_model_is_fetched(built, project, tmp_path, monkeypatch):
    (model := project.folder / "comet").mkdir()
    with model_maker(built("comet"), tmp_path / "maker").session() as call:
        call("comet", folder=model, encoder="someone/encoder")
    project.configure(
        [project.write_pairs("train", toy.pairs(3))],
        evaluation={"metrics": ["comet"], "comet-model": "comet"},
    )
    with hub_server.serving() as hub:
        hub.create("someone/encoder").commit(hub_server.files_of(model / "encoder"))
        shutil.rmtree(model / "encoder")
        project.env |= {"HF_ENDPOINT": hub.url, "HF_HOME": str(tmp_path / "login-node")}
        fetched = project.run("--target", "metric-model").output("metric-model") / "judge"

    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "offline-node"))
    with built("comet").session() as call:
        first, second = Comet(call, fetched, "cpu").score([("a", "b", "b"), ("a", "xyz", "b")])
    assert first != second


def test_a_comet_model_that_lacks_a_layer_is_refused(built, tmp_path):
    with model_maker(built("comet"), tmp_path / "maker").session() as call:
        call("comet", folder=tmp_path, without="estimator")
    with built("comet").session() as call, pytest.raises(DataError, match=r"missing .*estimator"):
        Comet(call, tmp_path, "cpu")


def test_bicleaner_ai_scores_alike_with_the_options_of_a_gpu(built, tmp_path):
    tool, folder = built("bicleaner-ai"), tmp_path / "model"
    with model_maker(tool, tmp_path / "maker").session() as call:
        call("bicleaner_ai", folder=folder)
    pairs = [*toy.pairs(20), ("", "Leer")]
    with tool.session() as call:
        on_a_cpu = {"folder": folder, **bicleaner_ai.options_for(gpus=0)}
        assert call("missing_weights", **on_a_cpu) == []
        one_by_one = [call("score", pairs=[pair], **on_a_cpu)[0] for pair in pairs]
        assert call("score", pairs=pairs, **on_a_cpu) == pytest.approx(one_by_one, abs=0.002)
    with tool.session() as call:
        on_a_gpu = {"folder": folder, **bicleaner_ai.options_for(gpus=1), "needs_gpu": False}
        in_half_precision = call("score", pairs=pairs, **on_a_gpu)
    assert len(set(one_by_one)) > 5
    assert in_half_precision != one_by_one
    assert in_half_precision == pytest.approx(one_by_one, abs=0.05)


def test_a_bicleaner_ai_model_that_lacks_a_layer_is_refused(built, project, tmp_path):
    with model_maker(built("bicleaner-ai"), tmp_path / "maker").session() as call:
        call("bicleaner_ai_without_a_layer", folder=project.folder / "model")
    project.configure(
        [project.write_pairs("a", toy.pairs(20))],
        experiment={"bicleaner": {"scorer": "bicleaner-ai", "model": "model"}},
    )
    assert "weights are missing" in project.run("--target", "bicleaner", status=1).stderr


def test_bicleaner_ai_gets_english_first_in_either_direction(built, project, tmp_path):
    with model_maker(built("bicleaner-ai"), tmp_path / "maker").session() as call:
        call("bicleaner_ai", folder=project.folder / "model")
    sets = [project.write_pairs("a", toy.pairs(20))]
    scores = []
    for src, trg in [("en", "de"), ("de", "en")]:
        bicleaner = {"scorer": "bicleaner-ai", "model": "model"}
        project.configure(sets, experiment={"src": src, "trg": trg, "bicleaner": bicleaner})
        scores.append(scores_by_set(project.run("--target", "bicleaner"))["file-a"])
    assert len(set(scores[0])) > 5
    assert scores[0] == scores[1]
