"""Real models carry over what they must, although they know only a few dozen words."""

import json
import re
from pathlib import Path

import pytest

from mtgraph.config.settings.translate import Settings
from mtgraph.corpus.segments import segment_writer
from mtgraph.models.formats import description
from mtgraph.steps import translate as translate_step
from releases import archives, driving
from support.training import job, train, tune, write_inputs

CASES = Path(__file__).parent / "cases"
RELEASE = Path(__file__).parents[1] / "releases" / "c42fb14"
WORDS = r"[^<>{}]*[^\W\d][^<>{}]*"
# Each of these comes back as often as its source has it.
KEPT = [
    *("%(count)s", "%1$s", "%2$s", "%@", "%1$@", "%lld", "{count}", "{{ count }}", "{{count}}"),
    *("${count}", "%{count}", "$COUNT$", "$count", ":count", "{ $count }", "{ -brand-name }"),
    *('<x id="2"/>', "&amp;", "&nbsp;", "&", "_", "\\n", "\t", "`git pull --rebase`", "#"),
    *("support@example.org", "https://example.org/help?id=42", "/etc/shop/settings.py", "42"),
    *("SENDER_ADDRESS", "48213", "EUR", "CloudSync", "4.2.1", "%s", "%n", "%count%"),
]
# A translation matches each of these that its source matches.
PATTERNS = [
    rf"\{{\w+, plural, one \{{{WORDS}\}} other \{{{WORDS}\}}\}}",
    rf"\{{gender, select, male \{{{WORDS}\}} other \{{{WORDS}\}}\}}",
    rf'<a href="/settings" title="Open the settings">{WORDS}</a>',
    *(rf"<{tag}>{WORDS}</{tag}>" for tag in "bi0"),
    rf'<g id="1">{WORDS}</g>',
    rf"\*\*{WORDS}\*\*",
    rf"\[{WORDS}\]\(https://docs.example.org/en/latest/admin.html\)",
    *(r"1[,.]299[.,]50", r"^  \S.* $", r"^- \w", r"^## \w"),
]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    archives.unpack(RELEASE / "models.tar.xz", folder := tmp_path_factory.mktemp("models"))
    return folder


@pytest.mark.parametrize("family", ["native-split", "opus-mt"])
def test_every_line_keeps_what_must_be_kept(tmp_path, family):
    archives.unpack(RELEASE / "models.tar.xz", tmp_path)
    description.record_training(tmp_path / family)

    sources = [
        line for path in sorted(CASES.glob("*.en")) for line in path.read_text().splitlines()
    ]
    assert all(any(literal in source for source in sources) for literal in KEPT)
    assert all(any(re.search(pattern, source) for source in sources) for pattern in PATTERNS)
    for source, result in zip(sources, driving.translate(tmp_path / family, sources), strict=True):
        for literal in KEPT:
            assert result.count(literal) == source.count(literal), (source, result)
        for pattern in PATTERNS:
            assert re.search(pattern, result) or not re.search(pattern, source), (source, result)


def test_a_line_of_sentences_is_their_translations_in_a_row(models):
    known = json.loads((RELEASE / "models.json").read_text())["native-split"]
    assert driving.translate(models / "native-split", [" ".join(known)]) == [
        " ".join(known.values())
    ]


def test_evaluation_translates_as_the_command_does(models, tmp_path):
    sources = (CASES / "carry-over.en").read_text().splitlines()
    (tmp_path / "model").symlink_to(models / "native-split")
    with segment_writer(tmp_path / "source.zst") as write:
        write(sources)
    given = job(tmp_path, tmp_path, {"decoder": "mtgraph.inference.decoders.native"})
    translate_step.run(Settings(beam_size=4, int8=False, marian_args={}), given)
    hypotheses = (given.outputs / "hypotheses.txt").read_text().splitlines()
    assert hypotheses == driving.translate(tmp_path / "model", sources)
    assert json.loads((given.outputs / "stats.json").read_text()) == {"dropped-replies": {}}
    speed = json.loads((given.outputs / "speed.json").read_text())
    assert speed["sentences"] == len(sources)
    assert speed["words"] == len(" ".join(sources).split())
    assert speed["model-bytes"] == (tmp_path / "model/model.safetensors").stat().st_size
    assert speed["cpu-seconds"] > 0


def test_tuning_keeps_an_old_masking_and_training_records_the_new_one(models, tmp_path):
    inputs = write_inputs(tmp_path / "inputs", pairs=60)
    (tmp_path / "model").symlink_to(models / "native-split")
    tuned = tune(inputs, tmp_path / "model", tmp_path / "tuned", {"steps": 1})
    assert description.read(tuned / "model").masking == 1

    trained = train(inputs, tmp_path / "trained", {"epochs": 1})
    assert description.read(trained / "model").masking == 2
