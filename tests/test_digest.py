import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from mtgraph import digest
from support import toy
from support.project import Project

AFTER_RL = {"export", "rl-finetune", "decode", "evaluate", "report"}
AFTER_TEACHER = AFTER_RL | {"train-teacher"}
AFTER_MERGE = AFTER_TEACHER | {"lookup", "merge", "vocab", "tokenize"}
AFTER_CLEAN = AFTER_MERGE | {"clean", "bicleaner-model", "bicleaner-score", "bicleaner"}


def code(root, **modules):
    for name, text in {"__init__": "", **modules}.items():
        (root / "mtgraph").mkdir(exist_ok=True)
        (root / "mtgraph" / f"{name}.py").write_text(text)
    return digest.code_of(["mtgraph.step"], root)


def test_imports_are_followed_in_every_form(tmp_path):
    step = "import os, mtgraph.a\nfrom mtgraph import b\ndef f():\n    from .c import name\n"
    found = code(tmp_path, step=step, a="import numpy.linalg", b="", c="from . import a", d="")
    assert set(found.modules) == {"mtgraph", *(f"mtgraph.{m}" for m in ("step", "a", "b", "c"))}
    assert found.libraries == {"numpy"}


def test_comments_docstrings_and_layout_do_not_count(tmp_path):
    plain = code(tmp_path, step="def f(a, b):\n    return a + 1")
    dressed = '"""Module."""\ndef f(\n  a,\n  b,\n):\n  "Function."\n  return (a+1)  # one\n'
    assert code(tmp_path, step=dressed).digest == plain.digest


def test_values_that_look_alike_differ(tmp_path):
    values = ["0", "1", "1.0", "True", "False", "None", "''", "'1'", "b'1'", "[]", "()", "..."]
    assert len({code(tmp_path, step=f"x = {value}").digest for value in values}) == len(values)


def test_a_library_counts_by_its_installed_version(tmp_path):
    environment = code(tmp_path, step="import yaml, not_installed_anywhere").environment()
    assert environment["yaml"] == yaml.__version__
    assert environment["not_installed_anywhere"] == "absent"


@given(st.dictionaries(st.text(), st.integers()), st.randoms())
def test_the_order_of_keys_does_not_count(mapping, generator):
    shuffled = dict(generator.sample(list(mapping.items()), len(mapping)))
    assert digest.of_value(shuffled) == digest.of_value(mapping)


@given(st.lists(st.text('ab,"')), st.lists(st.text('ab,"')))
def test_different_values_differ(first, second):
    assert (digest.of_value(first) == digest.of_value(second)) == (first == second)


def configured(folder):
    project = Project(folder)
    sets = [project.write_pairs(name, toy.pairs(5, 5 * i)) for i, name in enumerate("abcd")]
    project.configure(sets[:2], devtest=[sets[2]], test=[sets[3]], teacher={"model": "nano"}, rl={})
    return project


@pytest.fixture(scope="module")
def before(tmp_path_factory):
    return configured(tmp_path_factory.mktemp("before")).plan()


def test_moving_and_reordering_change_nothing(project, before):
    configured(project.folder)
    path = project.folder / "run.yml"
    config = yaml.safe_load(path.read_text())
    config["experiment"] |= {"name": "renamed", "seed": 1}
    config["datasets"]["test"] = [f"file_{project.folder}/d.[LANG]"]
    config["resources"] = {"cores": 1}
    path.write_text("# new\n" + yaml.safe_dump(dict(reversed(config.items())), sort_keys=False))
    assert project.plan().changed_since(before) == set()


@pytest.mark.parametrize(
    ("path", "old", "new", "changed"),
    [
        ("filters/rules.py", '"""The rules', '# A comment.\n"""All the rules', set()),
        ("cli/tables.py", "_LOG_LINES_SHOWN = ", "_LOG_LINES_SHOWN = 1 + ", set()),
        ("config/sections/root.py", '"The corpora"', '"Corpora"', set()),
        ("config/presets.py", "4096, 16", "4096, 8", set()),
        ("config/presets.py", "2, 128", "2, 64", AFTER_TEACHER),
        ("corpus/importers/pypi.py", '= "en"', '= "fr"', set()),
        ("filters/language_id.py", "_SHORTEST = ", "_SHORTEST = 1 + ", AFTER_CLEAN),
        ("training/optim/muon.py", "_MOMENTUM = 0.95", "_MOMENTUM = 0.9", AFTER_TEACHER),
        ("training/rl/rewards/chrf.py", "/ 100", "/ 50", AFTER_RL),
        ("report/templates/report.css", "15px", "17px", {"report"}),
    ],
)
def test_an_edit_changes_its_step_and_the_descendants(project, before, path, old, new, changed):
    configured(project.folder)
    project.edit_code(path, old, new)
    assert project.plan().changed_since(before) == changed


@pytest.mark.parametrize(
    ("assignment", "changed"),
    [
        ("rl.steps=3", AFTER_RL),
        ("decoding.beam-size=1", {"decode", "evaluate", "report"}),
        ("experiment.bicleaner.default-threshold=0.6", AFTER_MERGE | {"bicleaner"}),
        ("experiment.held-out.share=0.1", set()),  # nothing is held out here
        ("tracking.wandb=project", set()),
        ("evaluation.metrics=[ter]", {"evaluate", "lookup", "report"}),
        ("teacher.width=128", set()),  # as in the preset
    ],
)
def test_a_setting_changes_its_step_and_the_descendants(project, before, assignment, changed):
    assert configured(project.folder).plan("--set", assignment).changed_since(before) == changed


def test_a_changed_file_leaves_the_other_datasets_alone(project, before):
    configured(project.folder).write_pairs("b", toy.pairs(6))
    known = {task["digest"] for task in before}
    same = {task["label"] for task in project.plan() if task["digest"] in known}
    assert same == {"dataset-file-a", "dataset-file-c", "dataset-file-d", "clean-file-a"}


def test_swapping_validation_and_test_sets_counts(project, before):
    swap = ["datasets.devtest=['file_d.[LANG]']", "datasets.test=['file_c.[LANG]']"]
    after = configured(project.folder).plan(*(f"--set={assignment}" for assignment in swap))
    assert after.changed_since(before) == AFTER_MERGE
