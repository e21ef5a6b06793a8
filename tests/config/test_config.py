import json

import jsonschema
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from mtgraph.config.reading import document
from mtgraph.config.schema import json_schema, reference
from mtgraph.config.schema.declaration import validator_of
from mtgraph.config.sections.root import Sections
from mtgraph.errors import UsageError
from mtgraph.plan.experiment import experiment_of
from mtgraph.plan.load import load
from mtgraph.shipped import shipped
from mtgraph.text import languages
from support.project import REPOSITORY

MINIMAL = """\
experiment:
  src: en
  trg: de
datasets:
  train:
    - pypi_Django==6.1.4
"""


def scorer(keys):
    return MINIMAL.replace("  trg: de", f"  trg: de\n  bicleaner: {{scorer: {keys}}}")


@pytest.fixture
def loaded(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write_and_load(text, *assignments):
        (tmp_path / "run.yml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load("run.yml", assignments)

    return write_and_load


def test_no_is_norwegian(loaded):
    assert loaded(MINIMAL.replace("src: en", "src: no")).values["experiment"]["src"] == "no"


def test_numbers_are_read_as_people_write_them(loaded):
    teacher = loaded(MINIMAL + "teacher: {learning-rate: 5e-3, batch-tokens: 2_000}").values[
        "teacher"
    ]
    assert (teacher["learning-rate"], teacher["batch-tokens"]) == (0.005, 2000)


def test_a_bare_rl_key_asks_for_the_defaults(loaded):
    assert "rl" not in loaded(MINIMAL).values
    assert loaded(MINIMAL + "rl:").values["rl"]["algorithm"] == "ppo"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_windows_files(loaded, encoding):
    assert loaded(MINIMAL.replace("\n", "\r\n").encode(encoding)).values == loaded(MINIMAL).values


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            MINIMAL.replace("  trg: de", "  trg: de\n  src: fr"),
            "run.yml:4: experiment.src: given twice, first on line 2",
        ),
        (
            MINIMAL + "teacher:\n  epoch: 2",
            'run.yml:8: teacher.epoch: unknown key "epoch"; did you mean "epochs"?',
        ),
        (
            MINIMAL + "    - flie_x.tsv",
            'run.yml:7: datasets.train[1]: unknown provider "flie"; did you mean "file"?',
        ),
        (MINIMAL + "    - data/x.tsv", 'did you mean "file_data/x.tsv"?'),
        (MINIMAL + "    - file_run.yaml", 'run.yaml; did you mean "run.yml"?'),
        (
            MINIMAL + "    - pypi_Django==6.1.4",
            "run.yml:7: datasets.train[1]: pypi_Django==6.1.4 is",
        ),
        (MINIMAL + "    - pypi_--index-url=x==1", "expected a name such as pypi_Django==6.1.4"),
        (MINIMAL.replace("  trg: de\n", ""), "run.yml:1: experiment.trg: this key is required"),
        (
            MINIMAL.replace("trg: de", "trg: German"),
            "run.yml:3: experiment.trg: expected a language",
        ),
        (MINIMAL.replace("trg: de", "trg: eng"), "run.yml:3: experiment.trg: the same language"),
        (MINIMAL + "teacher: {heads: 0}", "expected a whole number of at least 1, found 0"),
        (MINIMAL + "teacher: {model: nanno}", 'did you mean "nano"?'),
        (MINIMAL + "teacher: {width: 100}", "must be a multiple of twice the heads"),
        (MINIMAL + "rl: {reward: {chrf: 0}}", "run.yml:7: rl.reward: at least one reward"),
        (
            MINIMAL + "teacher: {}\nmarian-args: {training-teacher: {after: 5u}}",
            "only `teacher.engine: marian`",
        ),
        (MINIMAL + "marian-args: {decoding-teacher: {models: x}}", "sets this option itself"),
        (scorer("builtin, model: x"), "takes no model"),
        (scorer("bicleaner, model: 'https://example.com/en-de.tar.gz'"), "it must be pinned"),
        (scorer("embedding, model: ./gone"), "gone, and it is not a name on the Hugging Face Hub"),
        (scorer("embedding, sha256: abc"), "sha256 has no meaning"),
        (MINIMAL + "both-directions: true", 'here; it belongs under "experiment"'),
        (MINIMAL + "target-stage: evalute", 'did you mean "evaluate"?'),
        (MINIMAL + "\tteacher: 1", "run.yml:7: not valid YAML"),
        (MINIMAL + "a: &a [*a]", "nested too deeply"),
        (MINIMAL.encode() + b"# caf\xe9\n", "run.yml:7: invalid continuation byte"),
        ("- a list", "run.yml:1: expected a mapping, found a list"),
        ("", "run.yml: experiment: this key is required"),
    ],
)
def test_errors_give_file_line_key_and_advice(loaded, text, message):
    with pytest.raises(UsageError) as error:
        loaded(text)
    assert message in str(error.value)


def test_all_errors_are_reported_at_once(loaded):
    with pytest.raises(UsageError) as error:
        loaded(MINIMAL + "teacher: {epochs: x, modle: nano}\nlr: {}")
    assert len(str(error.value).splitlines()) == 3


def test_set_changes_adds_and_removes(loaded):
    config = loaded(
        MINIMAL + "rl: {steps: 3}",
        "teacher.epochs=7",
        "rl=null",
        "experiment.bicleaner.dataset-thresholds.pypi_Django==6.1.4=0.7",
    )
    assert config.values["teacher"]["epochs"] == 7
    assert "rl" not in config.values
    assert experiment_of(config).data.training_sets[0].threshold == 0.7


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("teacher.epocs=2", '--set teacher.epocs=2: teacher.epocs: unknown key "epocs"; did you'),
        ("datasets.train.0=file_~nobody-here.tsv", "no file"),
        ("teacher.epochs", "write it as dotted.key=VALUE"),
        ("datasets.train.4=x", "not a position in a list of 1"),
        ("experiment.src.x=1", "inside the plain value"),
        ("experiment.bicleaner.train-on=[pypi_Django==6]", 'did you mean "pypi_Django==6.1.4"?'),
    ],
)
def test_a_bad_set_is_blamed_on_the_command_line(loaded, assignment, message):
    with pytest.raises(UsageError) as error:
        loaded(MINIMAL, assignment)
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("spellings", "language"),
    [
        (["zh-Hant", "zh_hant", "zh_TW"], "zh_hant"),
        (["zh", "zh-CN", "zho_Hans", "cmn"], "zh"),
        (["pt-BR", "pt_br"], "pt_br"),
        (["eng", "EN", "eng_Latn"], "en"),
    ],
)
def test_each_language_has_one_spelling(spellings, language):
    assert {languages.canonical(spelling) for spelling in spellings} == {language}


@pytest.mark.parametrize("path", sorted(shipped("configs").glob("*.yml")), ids=lambda p: p.stem)
def test_shipped_configs_load_by_name(path):
    assert load(path.stem).base == path.parent


PLAIN_DATA = st.recursive(
    st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text("abc-_ ", min_size=1), inner),
    max_leaves=8,
)


@given(PLAIN_DATA)
def test_documents_read_back_what_yaml_wrote(data):
    class Dumper(yaml.SafeDumper):
        pass

    Dumper.add_representer(str, lambda d, s: d.represent_scalar("tag:yaml.org,2002:str", s, '"'))
    assert document.parse(yaml.dump({"key": data}, Dumper=Dumper), "x").data == {"key": data}


@given(st.text("a:-[]{}&*<!'\"#? \n1", max_size=30))
def test_any_text_parses_or_is_a_usage_error(text):
    try:
        name = document.parse(text, "x.yml").name
    except UsageError as error:
        name = str(error).partition(":")[0]
    assert name == "x.yml"


def test_the_reference_page_is_current():
    page = (REPOSITORY / "docs/config.md").read_text()
    assert page == reference.markdown(), "run `make generated`"


def test_each_section_has_a_valid_example():
    schema = json_schema.document(Sections)
    examples = {
        name: document.parse(text, name).data for name, text in reference.examples().items()
    }
    sections = [
        name for name, key in schema["properties"].items() if "object" in key.get("type", ())
    ]
    assert {name: list(example) for name, example in examples.items()} == {s: [s] for s in sections}
    whole = {name: example[name] for name, example in examples.items()}
    validator_of(Sections)(whole)
    jsonschema.validate(whole, schema)


def test_the_published_schema_takes_the_shipped_configs_and_refuses_a_misspelt_key():
    schema = json.loads((REPOSITORY / "docs/config.schema.json").read_text())
    assert schema == json_schema.document(Sections), "run `make generated`"
    validator = jsonschema.validators.validator_for(schema)(schema)
    for path in (REPOSITORY / "configs").glob("*.yml"):
        config = document.parse(path.read_text(), path.name).data
        validator.validate(config)
    with pytest.raises(jsonschema.ValidationError, match="'modle' was unexpected"):
        validator.validate(config | {"teacher": {"modle": "nano"}})
