"""A sweep from its config to a published model."""

import json

import pytest

from mtgraph.config.settings.choose_variant import Ranked, Ranking
from support import toy
from support.project import TINY_TEACHER, Project

GOOD, BAD = 0.01, 1e-6


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("sweep"))
    project.configure(
        [{"name": project.write_pairs("train", toy.pairs(600)), "trusted": True}],
        devtest=[project.write_pairs("dev", toy.pairs(20, 1000))],
        test=[project.write_pairs("test", toy.pairs(20, 1100))],
        experiment={"spm-vocab-size": 400},
        teacher=TINY_TEACHER,
        sweep={"teacher.learning-rate": [BAD, GOOD]},
        decoding={"beam-size": 1},
        evaluation={"metrics": []},
        gate={"floors": {"chrf": 40}},
        export={"formats": []},
        publish={"location": "published", "version": "1"},
        resources={"cores": 1},
    )
    return project


@pytest.fixture(scope="module")
def tasks(project):
    return project.run()


def read(path):
    return json.loads(path.read_bytes())


@pytest.mark.long(minutes=2)
def test_the_best_variant_on_validation_is_gated_published_and_found_again(project, tasks):
    ranked = read(tasks.output("choose-variant") / "sweep.json")["variants"]
    assert [row["variant"]["teacher.learning-rate"] for row in ranked] == [GOOD, BAD]
    assert ranked[0]["validation"] > ranked[1]["validation"] + 30
    best = {task["kind"]: task for task in tasks if task["variant"] == ranked[0]["variant"]}

    weights = (tasks.output_of(best["train-teacher"]) / "model/model.safetensors").read_bytes()
    assert (project.folder / "published/1/model/model.safetensors").read_bytes() == weights
    metrics = read(tasks.output_of(best["evaluate"]) / "metrics.json")
    assert (metrics["pair"], metrics["variant"]) == ("en-de", ranked[0]["variant"])
    [check] = read(tasks.output("gate") / "gate.json")["checks"]
    assert check["score"] == pytest.approx(metrics["chrf"]["score"], abs=0.01)
    [run] = project.json("runs")["runs"]
    assert [row["chrf"] for row in run["scores"]] == [metrics["chrf"]["score"]]


@pytest.mark.long(minutes=2)
def test_gc_keeps_the_best_variant_and_its_scores_over_the_others(project, tasks):
    collected = project.json("cache", "gc", "--older-than=0s", "--dry-run")
    kept, removed = ([e["kind"] for e in collected[k] if e["model"]] for k in ("kept", "removed"))
    assert (kept, removed) == (["choose-variant"], ["train-teacher"] * 2)
    assert "passes against" in project.mtgraph("compare", "latest", "latest").stdout


@pytest.mark.long(minutes=2)
def test_the_report_and_the_terminal_compare_the_variants(tasks):
    page = (tasks.output("report") / "report.html").read_text()
    assert 'aria-label="chrF of each variant"' in page
    for text in (page, (tasks.output("report") / "summary.md").read_text(), tasks.stderr):
        assert "teacher.learning-rate" in text
        assert "1e-06" in text


def test_a_swept_seed_gives_each_setting_its_mean_and_spread():
    scores = {(1, 1): 50.0, (2, 1): 47.0, (1, 2): 46.0, (2, 2): 45.0}
    variants = [
        Ranked(0, {"teacher.epochs": epochs, "experiment.seed": seed}, "", score, [], [])
        for (epochs, seed), score in scores.items()
    ]
    ranking = Ranking(1, "chrf", 100, variants)
    assert ranking.over_seeds(variants[0]) == pytest.approx((48, 8**0.5))
    assert ranking.over_seeds(variants[3]) == pytest.approx((46, 2**0.5))
    assert Ranking(1, "chrf", 100, variants[:2]).over_seeds(variants[0]) is None


@pytest.mark.long(minutes=2)
def test_a_further_value_trains_only_its_own_model(project, tasks):
    more = f"--set=sweep.teacher.learning-rate=[{BAD:.0e}, 0.02, {GOOD}]"
    pending = [task for task in project.plan(more) if task["state"] == "pending"]
    trainings = [task["variant"] for task in pending if task["kind"] == "train-teacher"]
    assert [variant["teacher.learning-rate"] for variant in trainings] == [0.02]
    assert not {task["kind"] for task in pending} & {"dataset", "merge", "vocab", "tokenize"}
