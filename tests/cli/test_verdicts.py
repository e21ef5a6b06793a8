"""What a run says at its end about a model that is not what was hoped for."""

import io
import json

from mtgraph.cli import tables
from mtgraph.history.results import Results

TEACHER = {"best-model": "chrf", "validation-chrf": 40}


def closing_words(folder, chrf, tuning=None, reproduced=None):
    def task(label, kind, name, content):
        (path := folder / label / name).parent.mkdir(parents=True)
        path.write_text(json.dumps(content))
        return label, kind, folder / label, {}

    def scores(model, score):
        about = {"model": model, "dataset": "held-out", "dataset-id": "0a1b2c"}
        return about | {"chrf": {"score": score}}

    models = {"train-teacher": TEACHER} | ({"rl-finetune": tuning} if tuning else {})
    outputs = [task("lookup-a", "lookup", "systems/copy/metrics.json", scores("", 20))]
    for name, stats in models.items():
        outputs.append(task(f"{name}-en-de", name, "stats.json", stats))
        outputs.append(task(f"evaluate-{name}", "evaluate", "metrics.json", scores(name, chrf)))
    if reproduced:
        counts = {"model": "train-teacher", "corrections": 200, "reproduced": reproduced}
        found = {"format": 1, "missed": [], **counts}
        outputs.append(task("check", "check-corrections", "corrections.json", found))
    tables.print_yields({"en-de": Results.of(outputs)}, shown := io.StringIO())
    return shown.getvalue()


def test_a_model_worse_than_copying_is_not_recommended(tmp_path):
    bad, good = closing_words(tmp_path / "bad", 3), closing_words(tmp_path / "good", 40)
    assert "worse than copying the source on held-out@0a1b2c: chrF 3.0 against 20.0" in bad
    assert "raise teacher.epochs" in bad
    assert ("Translate with" in bad, "Translate with" in good) == (False, True)
    assert "copying" not in good


def test_a_rejected_tuning_has_a_reason_and_no_row(tmp_path):
    tuning = {"chosen-step": 0, "verdict": "the starting model stays: chrF fell by 2.00"}
    [line] = [t for t in closing_words(tmp_path, 40, tuning).splitlines() if "rl-finetune" in t]
    assert "rejected by its guards" in line
    assert "chrF fell by 2.00" in line


def test_too_few_reproduced_corrections_get_advice(tmp_path):
    few, most = (closing_words(tmp_path / str(n), 40, reproduced=n) for n in (179, 180))
    assert "train-teacher reproduces 179 of 200 corrections" in few
    assert ("raise corrections.repeats" in few, "corrections.repeats" in most) == (True, False)
