"""`runs`, `compare` and `cache gc`, on histories whose tasks are stored without being run."""

import json
import os
import secrets
from datetime import UTC, datetime, timedelta

import pytest
from typer.testing import CliRunner

from mtgraph.cli.main import app
from mtgraph.errors import MtgraphError, UsageError
from mtgraph.history.outcome import Outcome
from mtgraph.history.record import RunRecord, heading
from mtgraph.metrics.measures import base
from mtgraph.metrics.measuring import measure
from mtgraph.plan.graph import Task
from mtgraph.store import leases, manifest
from mtgraph.store.store import OUTPUT, Store
from support import toy

MODEL_BYTES = 100_000
REFERENCES = [target for _, target in toy.pairs(30)]


class History:
    def __init__(self, work_dir):
        self.store, self.names = Store(work_dir), []
        self.data = self.task("dataset", None, {"corpus": "text"})

    def task(self, kind, pair, files, fill=None):
        provenance = manifest.Provenance(kind, "", {}, {}, {}, {}, {}, {})
        with self.store.claim(secrets.token_hex(16)) as claim:
            for name, content in files.items():
                (path := claim.draft / OUTPUT / name).parent.mkdir(parents=True, exist_ok=True)
                path.write_text(content if isinstance(content, str) else json.dumps(content))
            if fill:
                fill(claim.draft / OUTPUT)
            entry = claim.commit(manifest.describe(claim.draft / OUTPUT, provenance, [], 60))
        task = Task(f"{kind}-{pair}", kind, claim.key, [], None, pair=pair)
        return Outcome(task, "done", entry)

    def run(self, chrf, *, reverse=None, test_set="aaaaaa", name="main", passed=True, **teacher):
        """Record a run of a week ago whose model has that score, and return its name."""
        outcomes = [self.data]
        for pair, score in {"en-de": chrf, "de-en": reverse}.items():
            if score is None:
                continue
            stats = {"best-model": "chrf", "validation-chrf": score}
            scores = {"chrf": {"score": score}, "ter": {"score": 100 - score}}
            about = {"model": "train-teacher", "dataset": "test", "dataset-id": test_set}
            measured = measure(REFERENCES, base.TestSet("de", [REFERENCES]), ["chrf", "bleu"])
            outcomes += [
                self.task(
                    "train-teacher", pair, {"model/w": "0" * MODEL_BYTES, "stats.json": stats}
                ),
                self.task("evaluate", pair, {"metrics.json": about | scores}, measured.save),
                self.task("gate", pair, {"gate.json": {"passed": passed}}),
            ]
        src, trg = ("en", "de") if chrf else ("de", "en")
        experiment = {"src": src, "trg": trg, "both-directions": bool(chrf and reverse)}
        config = {"experiment": experiment, "datasets": {}, "teacher": teacher}
        started = datetime.now(UTC) - timedelta(days=7, minutes=-len(self.names))
        self.names.append(f"run-{len(self.names)}")
        about = heading(name, config) | {"started": started.isoformat()}
        RunRecord(self.store.work_dir / "runs" / self.names[-1], about).write(outcomes)
        for path in self.store.work_dir.glob("store/**/*"):
            os.utime(path, (0, 0))
        return self.names[-1]

    def invoke(self, *arguments):
        arguments = [*arguments, f"--work-dir={self.store.work_dir}"]
        return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout

    def json(self, *arguments):
        return json.loads(self.invoke(*arguments, "--json"))

    def models(self):
        """Return the run and the pair of each best model that is still stored."""
        runs = self.json("runs")["runs"]
        return [(r["name"], d["pair"]) for r in runs for d in r["directions"] if d["model-stored"]]

    def shrink_to(self, models):
        return self.invoke("cache", "gc", f"--max-size={int((models + 0.5) * MODEL_BYTES)}")


@pytest.fixture
def history(tmp_path):
    return History(tmp_path / "work")


def test_runs_shows_the_pair_the_settings_that_differ_the_scores_and_the_cost(history):
    history.run(40.0, epochs=3, width=64)
    history.run(45.5, epochs=9, width=64)
    first, second = history.json("runs")["runs"]
    assert (first["pair"], first["differences"]) == ("en-de", {"teacher.epochs": 3})
    assert second["cost"]["task-seconds"] == 4 * 60
    last_line = history.invoke("runs").splitlines()[-1]
    assert {"en-de", "teacher.epochs=9", "test@aaaaaa", "45.5", "4:00"} <= set(last_line.split())


def test_the_table_leaves_out_what_most_runs_share_and_a_sweep_counts_as_its_best(history):
    for _ in range(3):
        sweep = history.run(40.0, epochs=3)
    record = json.loads((path := history.store.work_dir / "runs" / sweep / "run.json").read_text())
    record["directions"][0]["best-variant"] = {"teacher.epochs": 7}
    path.write_text(json.dumps(record))
    runs = history.json("runs")["runs"]
    assert [run["differences"]["teacher.epochs"] for run in runs] == [3, 3, 7]
    assert "epochs=3" not in history.invoke("runs")


@pytest.mark.parametrize("metric", ["chrf", "TER"])
def test_sorting_ranks_only_scores_on_the_same_test_set(history, metric):
    middle, best, easy = history.run(40), history.run(50), history.run(90, test_set="bbbbbb")
    worst = history.run(30)
    ranked = history.json("runs", f"--sort={metric}")["runs"]
    assert [run["name"] for run in ranked] == [best, middle, worst, easy]
    assert "on test@bbbbbb:" in history.invoke("runs", f"--sort={metric}")


def test_gc_takes_the_best_model_last_and_says_which_models_go(history):
    good, *bad = history.run(50), history.run(20), history.run(25)
    planned = history.invoke("cache", "gc", f"--max-size={MODEL_BYTES * 1.5}", "--dry-run")
    for name in bad:
        assert f"Would remove a model: train-teacher of the run {name}" in planned
    assert (good in planned, len(history.models())) == (False, 3)
    history.shrink_to(1)
    assert history.models() == [(good, "en-de")]
    assert "Kept a best model" in history.invoke("cache", "gc", "--older-than=1d")
    assert "Removed a best model" in history.shrink_to(0)
    assert history.models() == []


def test_each_experiment_and_direction_has_its_own_best_model(history):
    first, second = history.run(50, reverse=20), history.run(40, reverse=30)
    other = history.run(10, name="other")
    history.run(45, reverse=25)
    history.shrink_to(3)
    assert history.models() == [(first, "en-de"), (second, "de-en"), (other, "en-de")]


def test_a_high_score_on_another_set_or_a_failed_gate_does_not_displace_the_best(history):
    good, easy = history.run(50), history.run(90, test_set="bbbbbb", passed=False)
    history.run(45)
    history.shrink_to(2)
    assert [name for name, _ in history.models()] == [good, easy]
    history.shrink_to(1)
    assert history.models() == [(good, "en-de")]


def test_a_pinned_model_is_neither_collected_nor_deleted(history):
    history.run(50)
    history.invoke("runs", pinned := history.run(20), "--pin")
    assert "Kept a pinned model" in history.invoke("cache", "gc", "--max-size=0", "--older-than=1s")
    with pytest.raises(UsageError, match="--unpin it first"):
        history.invoke("runs", pinned, "--delete")
    assert history.models() == [(pinned, "en-de")]
    history.invoke("runs", pinned, "--unpin")
    assert history.json("cache", "gc", "--max-size=0")["bytes"] == 0
    assert "has already been removed" in history.invoke("runs", pinned, "--pin")


def test_gc_stops_rather_than_guess_what_a_damaged_pinned_run_has(history):
    history.invoke("runs", pinned := history.run(20), "--pin")
    (history.store.work_dir / "runs" / pinned / "run.json").write_text("{")
    with pytest.raises(MtgraphError, match="is pinned, but its record cannot be read"):
        history.invoke("cache", "gc", "--max-size=0")
    assert len(history.store.folders()) == 4


def test_deleting_a_run_leaves_what_others_have_and_spares_a_running_one(history):
    first, second = history.run(50), history.run(20)
    with leases.holding(history.store, first, []), pytest.raises(UsageError, match="is running"):
        history.invoke("runs", first, "--delete")
    assert "3 entries" in history.invoke("runs", first, "--delete")
    assert [run["name"] for run in history.json("runs")["runs"]] == [second]
    assert (history.data.entry.folder.exists(), len(history.store.folders())) == (True, 4)


def test_compare_names_the_settings_and_takes_each_shared_direction(history):
    first, second = history.run(50, reverse=20, epochs=3), history.run(40, reverse=30, epochs=9)
    assert history.invoke("compare", first, second).startswith("teacher.epochs: 3 -> 9\n")
    verdict = history.json("compare", first, second)
    assert verdict["differences"] == [{"key": "teacher.epochs", "before": 3, "after": 9}]
    assert {check["dataset"] for check in verdict["checks"]} == {"en-de test", "de-en test"}


def test_compare_gives_the_true_cause(history):
    good, bad, reverse = history.run(50), history.run(20), history.run(None, reverse=30)
    with pytest.raises(UsageError, match=f"translates en-de, but {reverse} de-en"):
        history.invoke("compare", good, reverse)
    history.invoke("cache", "gc", "--older-than=1d")
    with pytest.raises(UsageError, match=f"evaluations of the run {bad} have been removed"):
        history.invoke("compare", good, bad)
