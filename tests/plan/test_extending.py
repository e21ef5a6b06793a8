"""The manual's examples of a new model and a new step, and a new key, applied to a copy."""

import json
import re

import pytest

from support import toy
from support.project import REPOSITORY, TINY_TEACHER


def apply_examples(project):
    page = (REPOSITORY / "docs/architecture.md").read_text()
    blocks = re.findall(r'```\w+\n# ([^\s,]+)(?:, before "(.*)")?\n((?s:.*?))```', page)
    for path, anchor, text in sorted(blocks, key=lambda block: not block[1]):
        if anchor:
            project.edit_code(path.removeprefix("pipeline/mtgraph/"), anchor, text + anchor)
        elif path == "run.yml":
            with (project.folder / path).open("a") as config:
                config.write(text)
        else:
            (project.folder / "edited" / path).parent.mkdir(exist_ok=True)
            (project.folder / "edited" / path).write_text(text)


@pytest.mark.long(minutes=1)
def test_the_manuals_examples_add_a_model_and_a_step(project):
    project.configure(
        [{"name": project.write_pairs("a", toy.pairs(400)), "trusted": True}],
        experiment={"spm-vocab-size": 400},
        teacher=TINY_TEACHER | {"epochs": 1},
        evaluation={"metrics": []},
        export={"formats": []},
        gate={},
    )
    apply_examples(project)
    tasks = project.run()

    assert tasks.stats("term-usage") == {"garden": 1.0, "boat": 0.0}
    assert "boat is rarely Schiff" in tasks.stderr

    described = json.loads((tasks.output("train-reverse") / "model/model.json").read_text())
    assert (described["src"], described["trg"]) == ("de", "en")
    [decoding] = (task for task in tasks if task["label"] == "decode-reverse-held-out")
    manifest = json.loads((tasks.output_of(decoding).parent / "manifest.json").read_text())
    merged = json.loads((tasks.output("merge").parent / "manifest.json").read_text())
    german = merged["files"]["test-0.de.zst"]["sha256"]
    assert manifest["provenance"]["inputs"]["source.zst"] == german
    scored = (json.loads((out / "metrics.json").read_text()) for out in tasks.outputs("evaluate"))
    assert {scores["model"] for scores in scored} == {"train-teacher", "train-reverse"}
    assert "train-reverse" in (tasks.output("report") / "report.html").read_text()
    assert json.loads((tasks.output("gate") / "gate.json").read_text())["model"] == "train-teacher"
    assert project.json("runs")["runs"][0]["best-model"] == "train-teacher"


def test_a_new_teacher_key_takes_one_declaration(project):
    project.configure(["opus_Books/v1"])
    anchor = "    patience: "
    declaration = '    noise: Share = 0.0\n    """The share of noise."""\n'
    project.edit_code("config/sections/teacher.py", anchor, declaration + anchor)

    changed = project.plan("--set=teacher.noise=0.5").changed_since(project.plan())
    assert changed == {"train-teacher", "decode", "evaluate", "export", "report"}
    refused = project.mtgraph("check", "run.yml", "--set=teacher.noise=2", status=2)
    assert "teacher.noise: expected a number from 0 to 1, found 2" in refused.stderr
