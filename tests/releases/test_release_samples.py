"""What users stored with a release opens whole. No test here needs a digest to have stayed."""

import io
import json
import shutil
import tarfile
from pathlib import Path

import ctranslate2
import pytest
import sentencepiece
import zstandard

from releases import archives, driving, interface
from support import slurm
from support.project import Project

MODELS = {"train-teacher", "rl-finetune"}
TRAINING = {*MODELS, "reward-model", "bicleaner-model", "vocab"}
FAMILIES = ["native-split", "opus-mt", "m2m-100", "nllb", "t5"]
FORMATS = {
    *("manifest.json", "run.json", "order.json", "cache.json", "model.json", "release.json"),
    *("sentences.safetensors", "scorer.json", "head.safetensors", "toolchain.json"),
    "training.safetensors",
}


def states(tasks, kinds):
    return {task["state"] for task in tasks if task["kind"] in kinds}


def stored_output(project, recorded, kind):
    """The output folder that the release's finished run had for this kind."""
    work_dir = project.folder / ".mtgraph"
    record = work_dir / "runs" / recorded["project"]["finished-run"] / "run.json"
    [task] = [task for task in json.loads(record.read_text())["tasks"] if task["kind"] == kind]
    return work_dir / task["artifacts"]


def weights(output):
    return (output / "model/model.safetensors").read_bytes()


def assert_translates(model, expected, *options):
    assert driving.translate(model, list(expected), *options) == list(expected.values())


def test_the_samples_are_small_have_every_format_and_tell_nothing_of_their_machine(release, stored):
    assert {path.name for path in stored.folder.rglob("*")} >= FORMATS
    assert max(path.stat().st_size for path in release.rglob("*")) < 300_000
    assert archives.traces(release) == []


def test_a_trace_is_found_at_any_depth_of_packing(tmp_path):
    content = zstandard.compress(b"read /home/someone/corpus on laptop")
    member = tarfile.TarInfo("log.zst")
    member.size, member.uname = len(content), "someone"
    with tarfile.open(tmp_path / "a.tar.xz", "w:xz") as archive:
        archive.addfile(member, io.BytesIO(content))
    assert archives.traces(tmp_path, ["laptop"]) == [
        f"a.tar/log: {trace}" for trace in ("/home/someone/corpus", "belongs to someone", "laptop")
    ]


def test_its_runs_are_listed_and_shown_with_their_scores(recorded, stored):
    def by_name(runs):
        return {
            run["name"]: run | {"scores": {row["model"]: row for row in run["scores"]}}
            for run in runs
        }

    before, now = by_name(recorded["project"]["runs"]), by_name(stored.json("runs")["runs"])
    assert interface.lost(before, now) == []
    best = before[recorded["project"]["finished-run"]]["best-model"]
    shown = stored.mtgraph("runs", recorded["project"]["finished-run"]).stdout
    for kind, name in (("report", "report.html"), (best, "model")):
        assert (
            str((stored_output(stored, recorded, kind) / name).relative_to(stored.folder)) in shown
        )


def test_two_of_its_runs_compare_as_they_did(recorded, stored):
    def by_measure(verdict):
        return verdict | {"checks": {check["measure"]: check for check in verdict["checks"]}}

    before = by_measure(recorded["project"]["compare"])
    now = by_measure(stored.json("compare", "previous", "latest"))
    assert (now["passed"], now["has-baseline"]) == (before["passed"], True)
    for measure, check in before["checks"].items():
        for key in ("score", "baseline"):
            assert now["checks"][measure][key] == pytest.approx(check[key])


def test_its_store_is_listed_verified_and_thinned_out(recorded, stored):
    entries = stored.json("cache", "ls")["entries"]
    assert len(entries) == recorded["project"]["entries"]
    [teacher] = [entry for entry in entries if entry["kind"] == "train-teacher"]
    assert recorded["project"]["finished-run"] in teacher["runs"]
    for work_dir in (".mtgraph", "toolchain-store"):
        folders = list(stored.folder.glob(f"{work_dir}/store/*/*"))
        verified = stored.json("cache", "verify", "--work-dir", work_dir)
        assert (verified["entries"], verified["damaged"]) == (len(folders), [])

    assert stored.json("cache", "gc", "--max-size=1G")["removed"] == []
    removed = stored.json("cache", "gc", "--max-size=0")["removed"]
    assert {"dataset", "checkpoint"} <= {entry["kind"] for entry in removed}
    assert not any(Path(entry["path"]).exists() for entry in removed)
    assert stored.json("runs", "latest")["runs"][0]["scores"]


def test_why_compares_with_its_run_and_blames_only_what_the_user_changed(recorded, stored):
    def users_causes(*options):
        """An upgrade may change any module or library, and add tasks, but no setting or file."""
        tasks = stored.json("why", "run.yml", *options)["tasks"]
        causes = [(task, cause) for task in tasks for cause in task["causes"]]
        assert [cause for _, cause in causes if "damaged" in cause["how"]] == []
        return [
            (task["kind"], task["since"], cause["name"], cause["after"])
            for task, cause in causes
            if task["kind"] in TRAINING and cause["type"] in ("setting", "file")
        ]

    finished = recorded["project"]["finished-run"]
    assert users_causes() == []
    assert users_causes("--set=rl.steps=3") == [("rl-finetune", finished, "rl.steps", 3)]


@pytest.mark.parametrize("keep", [[], ["--keep=rl-finetune"]], ids=["all", "keep"])
def test_reuse_keeps_its_training(recorded, stored, keep):
    old = {kind: weights(stored_output(stored, recorded, kind)) for kind in MODELS}
    target = ["--target=rl-finetune"] if keep else []
    assert states(stored.plan("--reuse=latest", *keep, *target), TRAINING) == {"cached"}

    tasks = stored.run("--reuse=latest", *keep, *target)
    assert {task["kind"] for task in tasks} >= TRAINING
    assert states(tasks, TRAINING) == {"cached"}
    assert {task["state"] for task in tasks} <= {"cached", "done"}
    assert {kind: weights(tasks.output(kind)) for kind in old} == old
    if not keep:
        assert json.loads((tasks.output("gate") / "gate.json").read_text())["passed"]
        assert (tasks.output("report") / "report.html").is_file()
        # The new run has to hand the training on to the next one.
        assert (
            stored.json("runs", "latest")["runs"][0]["name"] != recorded["project"]["finished-run"]
        )
        assert states(stored.plan("--reuse=latest"), TRAINING) == {"cached"}


def test_reuse_does_not_keep_training_whose_settings_have_changed(stored):
    tasks = stored.plan("--reuse=latest", "--set=teacher.learning-rate=0.001")
    assert states(tasks, {"train-teacher", "rl-finetune"}) == {"pending"}


def test_its_scorer_gives_the_scores_that_it_gave(release, project):
    def scores(output):
        with zstandard.open(output / "scores.zst", "rt") as file:
            return list(map(float, file))

    archives.unpack(release / "scorer.tar.xz", project.folder)
    [entry] = project.folder.glob(".mtgraph/store/bicleaner-score/*/output")
    before = scores(entry)
    shutil.rmtree(entry.parent)
    tasks = project.run("--reuse=latest", "--keep=bicleaner-model", "--target=bicleaner-score")
    assert (states(tasks, {"bicleaner-model"}), states(tasks, {"bicleaner-score"})) == (
        {"cached"},
        {"done"},
    )
    assert len(set(before)) > 1
    assert scores(tasks.output("bicleaner-score")) == pytest.approx(before, abs=0.01)


def test_its_teacher_is_tuned_anew_with_its_reward_model(recorded, stored):
    def first_reward(output):
        return json.loads((output / "stats.json").read_text())["validation"][0]["reward-learned"]

    before = first_reward(stored_output(stored, recorded, "rl-finetune"))
    keep = ["--reuse=latest", "--keep=train-teacher", "--keep=reward-model"]
    tasks = stored.run(*keep, "--set=rl.steps=1", "--target=rl-finetune")
    assert tasks.kinds("done") & TRAINING == {"rl-finetune"}
    assert first_reward(tasks.output("rl-finetune")) == pytest.approx(before, abs=0.01)


def test_its_published_version_is_a_baseline(recorded, stored):
    tasks = stored.run("--reuse=latest", "--set=gate.baseline=shelf", "--target=gate")
    verdict = json.loads((tasks.output("gate") / "gate.json").read_text())
    assert (verdict["passed"], verdict["has-baseline"]) == (True, True)
    compared = [check for check in verdict["checks"] if check["baseline"] is not None]
    assert {check["measure"] for check in compared} >= {"bleu", "chrf"}
    for check in compared:  # It is the same model.
        assert check["baseline"] == pytest.approx(check["score"], abs=2)
    assert states(tasks, TRAINING) == {"cached"}


def test_its_shared_cache_is_read_and_added_to(stored):
    cache = stored.folder / "shared-cache"
    before = {path: path.read_bytes() for path in cache.glob("*/*.tar.zst")}
    tasks = stored.run("--cache", cache, "--cache-write", "--target=dataset", "--work-dir=new")
    assert "warning" not in tasks.stderr
    for task in tasks:  # Whatever it holds under today's keys has to be taken.
        archive = cache / task["kind"] / f"{tasks.output_of(task).parent.name}.tar.zst"
        assert archive.is_file()
        assert task["state"] == ("cached" if archive in before else "done")
    assert {path: path.read_bytes() for path in before} == before


def test_its_slurm_run_does_not_stand_in_the_way_of_the_next(stored):
    """Each `run --on slurm` reads the last `order.json`, to tell of jobs that were lost."""
    if not slurm.is_installed():
        pytest.skip("Slurm is not installed")
    with slurm.running() as cluster:
        options = ["--on=slurm", "--reuse=latest", "--target=dataset"]
        tasks = Project(stored.folder, cluster.env).run(*options)
    assert {task["state"] for task in tasks} == {"cached"}
    assert "warning" not in tasks.stderr


@pytest.mark.parametrize("address", ["run:latest", "run:{finished}", "shelf", "shelf@v1"])
def test_its_run_and_its_published_version_translate(recorded, stored, monkeypatch, address):
    monkeypatch.chdir(stored.folder)
    model = address.format(finished=recorded["project"]["finished-run"])
    assert_translates(model, recorded["project"]["translations"])


@pytest.mark.parametrize("family", FAMILIES)
def test_a_model_translates_as_it_was_trained_to(release, recorded, tmp_path, family):
    archives.unpack(release / "models.tar.xz", tmp_path)
    assert sorted(recorded["models"]) == sorted(FAMILIES)
    assert_translates(tmp_path / family, recorded["models"][family])
    driving.in_this_process("export", tmp_path / family, tmp_path / "out", "--format=ctranslate2")
    assert ctranslate2.contains_model(str(tmp_path / "out"))


def test_its_model_is_exported_in_every_format(recorded, stored, monkeypatch):
    monkeypatch.chdir(stored.folder)
    for form in ("ctranslate2", "huggingface", "marian"):
        driving.in_this_process("export", "run:latest", form, "--format", form)
    assert Path("huggingface/model.safetensors").is_file()
    assert Path("marian/model.npz").is_file()

    vocabulary = sentencepiece.SentencePieceProcessor("ctranslate2/vocab.spm")
    source, target = next(iter(recorded["project"]["translations"].items()))
    [result] = ctranslate2.Translator("ctranslate2").translate_batch(
        [vocabulary.encode_as_pieces(source)]
    )
    assert vocabulary.decode(result.hypotheses[0]) == target
