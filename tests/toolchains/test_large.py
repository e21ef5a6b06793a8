"""The toolchains of several gigabytes. Their libraries are real, and their models made up."""

import shutil
import subprocess
from pathlib import Path

import pytest

from mtgraph.tools.tool import Tool
from support import toy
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
