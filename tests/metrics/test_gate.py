"""From a trained model through the gate and the report to a published version."""

import dataclasses
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import msgspec
import numpy as np
import pytest
import yaml

from mtgraph.config.settings.base import LanguagePair
from mtgraph.config.settings.report import ReportedModel
from mtgraph.corpus.segments import Corpus
from mtgraph.errors import DataError
from mtgraph.events import Events
from mtgraph.executors import in_process
from mtgraph.filters.lineage import Lineage
from mtgraph.models.formats.native_folder import StoredModel
from mtgraph.plan.load import load
from mtgraph.report import markdown, page
from mtgraph.steps import report
from mtgraph.tools import releases
from support import browser, steps, toy
from support.project import REPOSITORY, TINY_TEACHER, Project, Tasks
from support.s3 import SECRET

HOSTILE = "<script>alert(1)</script> <img src=x> 1987 www.a.org/b"
RIGHT_TO_LEFT = "שלום עולם, מה נשמע?"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("gate"))
    # The report shows the sentences that gain most, as those do whose address is carried over.
    address = "https://www.example.org/a/long/path/that/no/training/pair/has"
    in_capitals = [(src, trg.upper()) for src, trg in toy.pairs(1, 2100)]
    tests = [*toy.pairs(60, 2000), *in_capitals, (HOSTILE, HOSTILE)]
    tests.append((f"{RIGHT_TO_LEFT} {address}", f"Hallo {address}"))
    project.write_pairs("other", [(src, trg.replace("der", "ein")) for src, trg in tests])
    project.configure(
        [project.write_pairs("train", [*toy.pairs(900), ("<b>Hi", "")])],
        test=[{"name": project.write_pairs("test", tests), "references": "other.de"}],
        experiment={"spm-vocab-size": 400},
        teacher=TINY_TEACHER,
        evaluation={"metrics": []},
        gate={"floors": {"chrf": 50}, "baseline": "shelf"},
        publish={"location": "shelf", "corpora": True},
        export={"formats": ["marian"]},
        resources={"cores": 1},
    )
    return project


@pytest.fixture(scope="module")
def first(project):
    return project.run()


def verdict(tasks):
    return json.loads((tasks.output("gate") / "gate.json").read_text())


def as_it_is(folder):
    return [f"--set=teacher={{model: {folder}, epochs: 0}}", "--set=experiment.spm-vocab-size=null"]


def test_the_first_model_meets_only_the_floors_and_is_published_whole(project, first):
    assert (verdict(first)["passed"], verdict(first)["has-baseline"]) == (True, False)
    assert "no baseline yet" in (first.output("report") / "summary.md").read_text()
    assert "nrefs:2" in (first.output("evaluate") / "metrics.json").read_text()

    release = project.folder / "shelf" / (project.folder / "shelf/latest").read_text().strip()
    subprocess.run(["sha256sum", "--check", "--quiet", "SHA256SUMS"], cwd=release, check=True)
    for name in ("exports/marian/model.npz", "corpora/test-0.de.zst", "report.html", "gate.json"):
        assert (release / name).is_file()
    assert Lineage.load(release / "lineage").test_sets()[0].pairs == first.pairs("merge", "test-0")
    assert "| `file_train.[LANG]` | 901 |" in (release / "README.md").read_text()
    assert yaml.safe_load((release / "config.yml").read_text())["experiment"]["seed"] == 1
    assert "merge" in {
        task["kind"] for task in json.loads((release / "graph.json").read_text())["tasks"]
    }
    source, target = toy.pairs(1)[0]
    assert project.mtgraph("translate", "shelf", stdin=source).stdout == f"{target}\n"


def test_the_workflow_fails_with_the_gate_and_still_shows_the_summary(project, first):
    if not shutil.which("jq"):
        pytest.skip("jq is not installed")
    config = yaml.safe_load((project.folder / "run.yml").read_text())
    strict = config | {"gate": {"floors": {"chrf": 100}}}
    (project.folder / "strict.yml").write_text(yaml.safe_dump(strict))
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "CONFIG": "strict.yml",
        "CACHE": "kept",
        "WRITE": "true",
        "GITHUB_STEP_SUMMARY": "shown.md",
    }
    workflow = yaml.safe_load((REPOSITORY / ".github/workflows/mtgraph.yml").read_text())
    scripts = {step.get("name"): step.get("run") for step in workflow["jobs"]["run"]["steps"]}
    (unused := project.folder / "kept/merge/0.tar.zst").parent.mkdir(parents=True)
    unused.touch()
    statuses = [
        subprocess.call(["bash", "-ec", scripts[name]], cwd=project.folder, env=environment)
        for name in (
            "Run, and apply the gate",
            "Show the summary",
            "Drop what this run did not use",
        )
    ]
    assert (statuses, unused.exists()) == ([3, 0, 0], False)
    assert "✗ Failed" in (project.folder / "shown.md").read_text()
    assert list(project.folder.glob("kept/train-teacher/*"))


def test_an_identical_model_passes_and_a_damaged_one_fails_cached_or_not(project, first):
    same = project.run()
    assert (verdict(same)["passed"], verdict(same)["has-baseline"]) == (True, True)
    assert "train-teacher" not in same.kinds("done")

    model, noise = (
        StoredModel.load(first.output("train-teacher") / "model"),
        np.random.default_rng(0),
    )
    weights = {
        n: w + noise.normal(0, 0.06, w.shape).astype(w.dtype) for n, w in model.weights.items()
    }
    dataclasses.replace(model, weights=weights).save(project.folder / "damaged")
    published = sorted((project.folder / "shelf").rglob("*"))
    for state in ("done", "cached"):
        worse = project.run(*as_it_is("damaged"), "--set=gate.floors={}", status=3)
        assert {"gate", "report"} <= worse.kinds(state)
        assert worse.kinds("skipped") == {"publish"}
        assert "file_test.[LANG]: chrF went from" in worse.stderr
    assert sorted((project.folder / "shelf").rglob("*")) == published
    assert "✗ Failed" in (worse.output("report") / "summary.md").read_text()

    name = min(path.name for path in project.folder.glob(".mtgraph/runs/*"))
    assert "FAILED" in project.mtgraph("compare", name, "latest", status=3).stdout
    assert project.mtgraph("compare", "previous", "latest").stdout.endswith(
        "passes against previous\n"
    )
    # The runs that failed are passed over, or the damaged model would be its own baseline.
    project.run(*as_it_is("damaged"), "--set=gate={baseline: 'run:latest'}", status=3)
    against_run = project.run(f"--set=gate.baseline=run:{name}", "--target=gate")
    assert against_run.kinds("done") == set()


@pytest.mark.long(minutes=2)
def test_a_model_that_forgets_fails_on_a_test_set_that_its_config_does_not_name(project, first):
    old_tests = first.pairs("merge", "test-0")
    # The new data turns every translation round, and five of its sources are old test sentences.
    pairs = [(s, " ".join(t.split()[::-1])) for s, t in toy.pairs(200, 1000) + old_tests[:5]]
    config = yaml.safe_load((project.folder / "run.yml").read_text())
    config |= {
        "experiment": {"src": "en", "trg": "de"},
        "datasets": {"train": [{"name": project.write_pairs("few", pairs), "trusted": True}]},
        "teacher": {"model": "run:latest", "epochs": 10, "learning-rate": 0.01},
        "gate": {"baseline": "run:latest"},
    }
    (project.folder / "tune.yml").write_text(yaml.safe_dump(config))
    tasks = Tasks(project.mtgraph("run", "tune.yml", "--json", "--target=report", status=3))

    trained = {src for src, _ in tasks.pairs("merge")} & {src for src, _ in old_tests}
    checks = {(c["dataset"], c["measure"]): c for c in verdict(tasks)["checks"]}
    old = checks["baseline's file_test.[LANG]", "chrf"]
    assert (old["passed"], old["sentences-needed"]) == (False, None)
    assert 0 < old["left-out"] == len(trained) == len(old_tests) - old["sentences"]
    assert verdict(tasks)["cautions"] == []
    summary = (tasks.output("report") / "summary.md").read_text()
    assert f"| train-teacher | `baseline's file_test.[LANG]@{old['dataset-id']}` |" in summary
    assert "Translate with" not in tasks.stderr

    other_way = ["--set=experiment={src: de, trg: en}", "--set=teacher={}"]
    planned = Tasks(project.mtgraph("plan", "tune.yml", "--json", *other_way))
    assert "pretrained" not in {task["kind"] for task in planned}


def test_a_published_model_learns_corrections_among_its_own_data(project, first, tmp_path):
    old_tests, trained = first.pairs("merge", "test-0"), first.pairs("merge")
    fixed = [(src, trg.replace(".", " im Garten.")) for src, trg in [*trained[:2], old_tests[0]]]
    changes = [
        "experiment={src: en, trg: de}",
        f"datasets={{corrections: ['{project.write_pairs('fixed', fixed)}']}}",
        "teacher={model: shelf, learning-rate: 0.005}",
        "corrections={repeats: 150, replay: 0.15}",
    ]
    outputs = steps.run_until(project, "check-corrections", tmp_path, *changes)
    merged, pair = outputs["merge-en-de"], LanguagePair("en", "de")
    assert list(Corpus.at(merged, pair)) == trained[2:] + fixed
    assert list(Corpus.at(merged, pair, "test-0")) == old_tests[1:]
    before, after = (
        json.loads((outputs[f"check-corrections-{model}"] / "corrections.json").read_text())
        for model in ("pretrained", "teacher")
    )
    assert (before["reproduced"], len(before["missed"]), after["reproduced"]) == (0, 3, 3)


def test_a_new_metric_translates_nothing_again(project, first):
    changes = ["--set=evaluation.metrics=[ter]", "--set=gate={ceilings: {ter: 1}}", "--target=gate"]
    tasks = project.run(*changes, status=3)
    assert tasks.kinds("done") == {"evaluate", "gate"}
    assert "is over its ceiling of 1" in tasks.stderr


@pytest.mark.parametrize(("width", "scheme"), [(1100, "light"), (360, "dark")])
def test_the_report_in_a_browser(first, width, scheme):
    with browser.opened(first.output("report") / "report.html", width, scheme) as shown:
        shown.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        assert shown.evaluate("document.documentElement.scrollWidth") <= width
        assert "Passed" in shown.locator("section").first.inner_text()
        assert shown.locator("script, img").count() == 0
        assert shown.get_by_text(HOSTILE).count() > 0
        direction = shown.get_by_text(RIGHT_TO_LEFT).first.evaluate(
            "e => getComputedStyle(e).direction"
        )
        assert direction == "rtl"
        for fault, count in {"Wrong capitals": 1, "Lost numbers": 0, "Lost URLs": 0}.items():
            assert shown.locator("tr", has_text=fault).locator(".fault").count() == count
        assert shown.locator("svg").count() == 6
        ink = shown.locator("svg text").first.evaluate("e => getComputedStyle(e).fill")
        assert ink == ("rgb(0, 0, 0)" if scheme == "light" else "rgb(255, 255, 255)")


def test_a_report_of_226_datasets_stays_short(project, first, tmp_path, monkeypatch):
    contents, render = [], page.render
    monkeypatch.setattr(page, "render", lambda content: contents.append(content) or "")
    config = load(str(project.folder / "run.yml"), ["target-stage=report", "gate.baseline=null"])
    with in_process.job(config, "report", project.folder / ".mtgraph", tmp_path) as (settings, job):
        (job.inputs / "run.json").symlink_to(min(project.folder.glob(".mtgraph/runs/*/run.json")))
        report.run(settings, job)
    [content], numbers = contents, range(226)
    sets = [
        dataclasses.replace(content.training_sets[0], name=f"opus_{'x' * n}/v1") for n in numbers
    ]
    tasks = [
        task | {"label": task["label"] + str(n or "")}
        for task in content.tasks[:4]
        for n in numbers
    ]
    large = dataclasses.replace(
        content, training_sets=sets, record=content.record | {"tasks": tasks}
    )
    histogram = page.charts.histogram(sets[0].bicleaner, "score")
    monkeypatch.setattr(page.charts, "histogram", lambda *_: histogram)

    (path := tmp_path / "large.html").write_text(render(large))
    assert path.stat().st_size < 3e6
    assert len(markdown.render("summary.md", large)) < 2000
    with browser.opened(path, 360) as shown:
        assert shown.evaluate("document.documentElement.scrollWidth") <= 360
        assert shown.locator("#data").bounding_box()["height"] < 1000
        assert shown.locator("#graph").bounding_box()["height"] < 1300


def test_the_report_takes_any_role_and_never_compares_a_reversed_model(project, first, tmp_path):
    config = load(str(project.folder / "run.yml"), ["target-stage=report", "gate.baseline=null"])
    with in_process.job(config, "report", project.folder / ".mtgraph", tmp_path) as (settings, job):
        (job.inputs / "run.json").symlink_to(min(project.folder.glob(".mtgraph/runs/*/run.json")))
        stats = job.read_json("train-teacher/stats.json")
        added = [ReportedModel("back", "backward", True), ReportedModel("small", "new", False)]
        for model in added:  # on validation, both do far better than the teacher
            (job.inputs / model.name).mkdir()
            (job.inputs / model.name / "0").symlink_to(job.inputs / "train-teacher/0")
            better = stats | {"best-model": "chrf", "validation-chrf": 1000}
            (job.inputs / model.name / "stats.json").write_text(json.dumps(better))
        models, candidates = settings.models + added, ["train-teacher", "back"]
        report.run(msgspec.structs.replace(settings, models=models, candidates=candidates), job)
        html, summary = ((job.outputs / name).read_text() for name in ("report.html", "summary.md"))

    assert "train-teacher, the best model on validation" in summary
    assert "| back (de → en) |" in summary
    assert "<h3>back (de → en)</h3>" in html
    assert "<h3>small</h3>" in html
    compared, _, apart = html.partition("In the other direction, de → en")
    assert "<td>small</td>" in compared
    assert "back (de" not in compared
    assert "<td>back (de → en)</td>" in apart
    assert ">p</th>" not in apart


def test_an_interrupted_publish_is_never_seen_and_a_version_never_changes(
    first, tmp_path, monkeypatch
):
    files = releases.files_under(first.output("train-teacher"))
    shelf, events = str(tmp_path / "shelf"), Events(tmp_path / "events")
    releases.publish(shelf, "v1", files, events)
    other = files | {"model/vocab.spm": files["stats.json"]}
    with pytest.raises(DataError, match="another model already"):
        releases.publish(shelf, "v1", other, events)

    def cut_off(activity, done, total):
        if done == total:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(events, "progress", cut_off)
        with pytest.raises(KeyboardInterrupt):
            releases.publish(shelf, "v2", other, events)
    assert (tmp_path / "shelf/latest").read_text() == "v1\n"
    with pytest.raises(DataError, match="no whole version v2"):
        releases.fetch_model(f"{shelf}@v2", tmp_path / "v2")

    (tmp_path / "shelf/v1/model/vocab.spm").write_bytes(b"changed")
    with pytest.raises(DataError, match="does not match its checksum"):
        releases.fetch_model(shelf, tmp_path / "v1")


def test_publishing_to_s3_and_starting_from_there(project, first, s3, tmp_path):
    cloud, place = Project(project.folder, s3), "s3://models/en-de"
    options = ["run.yml", f"--to={place}", "--set=gate.baseline=null"]
    wrong = Project(project.folder, s3 | {"AWS_SECRET_ACCESS_KEY": f"{SECRET}-not"})
    assert "publish-en-de failed" in wrong.mtgraph("publish", *options, status=1).stderr
    assert f"published {place}@" in cloud.mtgraph("publish", *options).stderr

    source, target = toy.pairs(1)[0]
    assert cloud.mtgraph("translate", place, stdin=source).stdout == f"{target}\n"
    changes = [*as_it_is(f"'{place}'"), f"--set=gate.baseline={place}", "--target=gate"]
    judged = verdict(cloud.run(*changes))
    assert (judged["has-baseline"], judged["cautions"]) == (True, [])
    assert project.plan(*changes).kinds("pending") == set()  # with no way to reach the server

    files = (path for folder in (project.folder, tmp_path) for path in folder.rglob("*"))
    assert not [path for path in files if path.is_file() and SECRET.encode() in path.read_bytes()]
