"""Which edits change a step's code digest, on small made-up packages."""

import pytest
import yaml

from mtgraph import digest

STEP = """
import numpy as np
from mtgraph import helper
from mtgraph.config.section import Built, Settings

_ADVICE = "try again"

def run(settings: Settings, job):
    from .late import imported_late
    limit: int = 5
    problem = "too many" if settings.width > limit else None
    if problem:
        raise DataError(f"{settings.width} is {problem}; {_ADVICE}")
    job.events.note(f"dropped {job.rows.pop(0)} rows")
    job.events.warning(_explain(limit))
    label = "shown and stored"
    job.events.note(label)
    return helper.used(np.pi), imported_late(), Built(), label

def _explain(limit):
    return f"at most {limit}"
"""
HELPER = """
import os
import polars
from pathlib import Path
from mtgraph.other import first as chosen

os.environ["MODE"] = "fast"
_FACTOR = 2
_UNUSED = 3
_STATE = register(4)
_TEMPLATE = Path(__file__).with_name("page.html")

def used(value: float, scale=6) -> float:
    return value * _FACTOR * chosen(), _TEMPLATE, "notes.txt", "__pycache__"

def download():
    return polars.read("url")

@register
def hook():
    return 7
"""
SECTION = '''
class Inner(Record):
    depth: int = 8

    def doubled(self):
        return self.depth * 2

class Settings(Record):
    width: Annotated[int, Number(0, 9)] = 10
    """How wide it is."""
    inner: "list[Inner]"
    SCALE: ClassVar[int] = 11

class Built(Record):
    size: int = 12
'''
FILES = {
    "__init__.py": "",
    "step.py": STEP,
    "helper.py": HELPER,
    "late.py": "def imported_late():\n    return 13",
    "other.py": "def first():\n    return 14\ndef second():\n    return 15",
    "config/__init__.py": "",
    "config/section.py": SECTION,
    "page.html": "<p>",
    "notes.txt": "first",
}


def code(root, files):
    for name, text in files.items():
        (root / "mtgraph" / name).parent.mkdir(parents=True, exist_ok=True)
        (root / "mtgraph" / name).write_text(text)
    return digest.code_of(["mtgraph.step"], root)


def changed_modules(root, name, old, new):
    assert old in FILES[name]
    before = code(root, FILES).modules
    after = code(root, FILES | {name: FILES[name].replace(old, new)}).modules
    return {module for module, _ in before.items() ^ after.items()}


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("step.py", "try again", "give up"),
        ("step.py", "too many", "far too many"),
        ("step.py", "{settings.width} is", "the width, {settings.width:,}, is"),
        ("step.py", "dropped", "left out"),
        ("step.py", "at most", "no more than"),
        ("step.py", "limit: int = 5", "limit = (5)  # a comment"),
        ("helper.py", "value: float", "value: polars.Series"),
        ("helper.py", "-> float:", ':\n    """A docstring."""'),
        ("helper.py", '"url"', '"address"'),
        ("helper.py", "_UNUSED = 3", "_UNUSED = 30"),
        ("other.py", "15", "150"),
        ("notes.txt", "first", "second"),
        ("config/section.py", "Number(0, 9)] = 10", "Number(1, 99)] = 20"),
        ("config/section.py", "How wide", "How broad"),
        ("config/section.py", "= 8", "= 80"),
    ],
)
def test_an_edit_that_cannot_change_the_output_does_not_count(tmp_path, name, old, new):
    assert changed_modules(tmp_path, name, old, new) == set()


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("step.py", "> limit", ">= limit"),
        ("step.py", '"too many"', '""'),
        ("step.py", "DataError", "TransientError"),
        ("step.py", "pop(0)", "pop(1)"),
        ("step.py", "shown and stored", "stored and shown"),
        ("helper.py", "_FACTOR = 2", "_FACTOR = 2.0"),
        ("helper.py", "scale=6", "scale=60"),
        ("helper.py", '"fast"', '"slow"'),
        ("helper.py", "register(4)", "register(40)"),
        ("helper.py", "return 7", "return 70"),
        ("helper.py", "first as", "second as"),
        ("helper.py", "import os", "import os, patches_on_import"),
        ("late.py", "13", "130"),
        ("other.py", "14", "140"),
        ("config/section.py", "* 2", "* 3"),
        ("config/section.py", "= 11", "= 110"),
        ("config/section.py", "= 12", "= 120"),
    ],
)
def test_an_edit_that_can_change_the_output_counts(tmp_path, name, old, new):
    module = "mtgraph." + name.removesuffix(".py").replace("/", ".")
    assert module in changed_modules(tmp_path, name, old, new)


def test_only_declared_data_files_count(tmp_path):
    assert changed_modules(tmp_path, "page.html", "<p>", "<b>") == {"mtgraph.helper"}
    assert code(tmp_path, FILES) == code(tmp_path, FILES | {"__pycache__/helper.pyc": "x"})


@pytest.mark.parametrize(
    "step",
    [
        "import mtgraph.other\ndef run(): mtgraph.other.second()",
        "from . import other\ndef run(name): getattr(other, name)()",
        "from .other import *\ndef run(): second()",
        "from .other import second\ndef run(): pass",
        "try:\n  from .other import second\nexcept ImportError: pass\ndef run(): second()",
        "from .other import second\ndef _f(): second()\ndef run(name): globals()[name]()",
        "from .other import second\ndef run(second=second): second()",
    ],
)
def test_names_are_followed_in_every_form(tmp_path, step):
    files = FILES | {"step.py": step}
    edited = {"other.py": FILES["other.py"].replace("15", "150")}
    assert code(tmp_path, files).digest != code(tmp_path, files | edited).digest


def test_values_that_look_alike_differ(tmp_path):
    values = ["0", "1", "1.0", "True", "False", "None", "''", "'1'", "b'1'", "[]", "()", "..."]
    digests = {code(tmp_path, {"step.py": f"x = {value}"}).digest for value in values}
    assert len(digests) == len(values)


def test_a_library_counts_by_its_installed_version_where_it_is_used(tmp_path):
    assert code(tmp_path, FILES).libraries == {"numpy"}
    environment = code(tmp_path, {"step.py": "import yaml, not_installed"}).environment()
    assert (environment["yaml"], environment["not_installed"]) == (yaml.__version__, "absent")


def test_the_digest_is_the_same_on_every_python_version(tmp_path):
    step = "class A:\n  def f(self, x, w): return f'{x!r:>{w}}{x:{w}.2f}{x=}' u'\\U0001fae8'"
    assert code(tmp_path, {"step.py": step}).digest[:16] == "24dc52afb63dff8d"
