"""The configs of mozilla/translations keep their meaning."""

import json

import pytest
import yaml

from mtgraph.config import mozilla
from mtgraph.plan.load import load
from support.project import REPOSITORY

REFUSED = {
    "el-en-spring-2024.yml": 'unknown provider "sacrebleus"; did you mean "sacrebleu"?',
}


def test_every_config_plans_offline(project, public_data):
    project.env["MTGRAPH_MIRROR"] = "http://127.0.0.1:1"
    configs = sorted((public_data / "mozilla-configs").glob("*.yml"))
    assert len(configs) > 10
    for path in configs:
        if path.name in REFUSED:
            assert REFUSED[path.name] in project.mtgraph("plan", path, status=2).stderr
        else:
            tasks = json.loads(project.mtgraph("plan", path, "--json").stdout)["tasks"]
            kinds = {task["kind"] for task in tasks}
            assert "dataset" in kinds
            if path.name == "en-ar.yml":  # It distils again, from a corpus that is given.
                assert {"train-student", "export"} < kinds
                assert not kinds & {"train-teacher", "distill"}


def test_marian_args_imply_mozillas_tools_and_check_says_what_differs(project):
    thresholds = {"default-threshold": 0.5, "dataset-thresholds": {"opus_Gone/v1": 0}}
    project.configure(
        ["opus_Books/v1"],
        experiment={"bicleaner": thresholds, "teacher-mode": "two-stage", "student-model": "tiny"},
        **{
            "marian-args": {"training-teacher-base": {"early-stopping": "20"}},
            "target-stage": "train-teacher",
        },
    )
    values = load(str(project.folder / "run.yml")).values
    assert (values["teacher"]["engine"], values["teacher"]["model"]) == ("marian", "big")
    assert values["experiment"]["bicleaner"]["scorer"] == "bicleaner-ai"
    assert [values["student"][key] for key in ("model", "decoder", "engine")] == [
        "tiny",
        "ssru",
        "marian",
    ]
    assert values["marian-args"]["training-teacher"] == {"early-stopping": "20"}

    result = project.mtgraph("check", "run.yml")
    said = result.stdout + result.stderr
    assert "approximated: experiment.teacher-mode: real and synthetic pairs mix" in said
    assert "student-model" not in said
    assert "warning: run.yml:" in said
    assert "opus_Gone/v1" in said
    assert "monolingual" not in said


def leaves(data, prefix=""):
    for key, value in data.items():
        if not prefix and isinstance(value, dict):
            yield from leaves(value, f"{key}.")
        else:
            yield prefix + key


def test_the_table_has_every_key_that_the_configs_use(public_data):
    tabled = {key for row in mozilla.TABLE for key in row.keys}
    for path in (public_data / "mozilla-configs").glob("*.yml"):
        used = set(leaves(yaml.safe_load(path.read_text())))
        assert {key for key in used if {key, key.split(".")[0]}.isdisjoint(tabled)} == set()


@pytest.mark.parametrize("row", mozilla.TABLE, ids=lambda row: row.keys[0])
def test_the_manual_has_the_table(row):
    assert row.markdown() in (REPOSITORY / "docs/mozilla.md").read_text()
