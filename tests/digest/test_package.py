"""The digests of the real steps ignore wording, and miss no code that really runs."""

import ast
import contextlib
import json
import os
import random
import re
import shutil

import pytest

from mtgraph import digest
from support import toy
from support.project import REPOSITORY, TINY_TEACHER

SOURCE = REPOSITORY / "pipeline"
MUTANTS_PER_STEP = int(os.environ.get("MTGRAPH_MUTANTS", "30"))
# Records the lines of the package that run within a step's `run`, in every process of a run.
# It leaves out what a late import runs, which the step need not use, and the writing of the log.
TRACER = """
import json, os, sys, threading
lines, entry_points, importing = set(), [], set()

def in_import(frame, event, _):
    if event == "return":
        importing.remove(frame)
    return in_import

def in_package(frame, event, _):
    lines.add((frame.f_code.co_filename, frame.f_lineno))
    if event == "return" and frame is step:
        with open(f"{os.environ['TRACES']}/{os.getpid()}.json", "w") as file:
            json.dump([entry_points, sorted(lines)], file)
    return in_package

def on_call(frame, event, _):
    global step
    module, name = frame.f_globals.get("__name__") or "", frame.f_code.co_name
    if not entry_points and module.startswith("mtgraph.steps.") and name == "run":
        step = frame
        entry_points.extend([module, *frame.f_locals["job"].modules.values()])
    if entry_points and module.startswith("mtgraph.") and module != "mtgraph.terminal":
        if name == "<module>":
            importing.add(frame)
            return in_import
        if frame.f_code.co_flags & 1 and not importing:  # a function
            return in_package

if "step" in sys.orig_argv:
    threading.settrace(on_call)
    sys.settrace(on_call)
"""


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(SOURCE, tmp_path / "copy", ignore=shutil.ignore_patterns("__pycache__"))


def messages(tree):
    """Yield every node within an error that is raised, a note or a warning."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Call):
            called = ast.unparse(node.func)
            if re.search(r"Error$|events\.(note|warning|progress)$|^print$", called):
                for argument in node.args:
                    yield from ast.walk(argument)


def is_string(node):
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def test_rewording_every_error_changes_no_digest_of_training(copy):
    reworded = 0
    for path in copy.rglob("*.py"):
        tree = ast.parse(path.read_text())
        for error in (node for node in ast.walk(tree) if isinstance(node, ast.Raise)):
            for node in filter(is_string, messages(error)):
                if " " in node.value:
                    node.value += " in other words"
                    reworded += 1
        path.write_text(ast.unparse(tree))
    assert reworded > 200

    parts = ["training/engines", "training/rl/rewards", "models/networks", "inference/decoders"]
    modules = [
        f"mtgraph.{part.replace('/', '.')}.{path.stem}"
        for part in [*parts, "steps"]
        for path in (copy / "mtgraph" / part).glob("[a-z]*.py")
    ]
    assert "mtgraph.steps.train" in modules
    assert digest.code_of(modules, copy) == digest.code_of(modules)


def test_steps_find_no_code_or_data_in_ways_that_the_digest_cannot_follow():
    steps = [f"mtgraph.steps.{path.stem}" for path in SOURCE.glob("mtgraph/steps/[a-z]*.py")]
    hidden = r"__subclasses__|__doc__|__import__|importlib.resources|__file__(?!\)\.with_name\()"
    # The module that reads code names these in order to look for them.
    for module in digest.code_of(steps).modules.keys() - {"mtgraph.digest.statements"}:
        if (path := SOURCE / f"{module.replace('.', '/')}.py").exists():
            assert not re.search(hidden, path.read_text()), module


def mutable_nodes(tree, lines):
    """Return the nodes on these lines, and in the constants that those lines name."""
    exempt = set(messages(tree))
    for node in ast.walk(tree):
        for annotation in (getattr(node, "annotation", None), getattr(node, "returns", None)):
            exempt.update(ast.walk(annotation) if annotation else [])
        if isinstance(node, ast.JoinedStr | ast.Constant) and " " in ast.unparse(node):
            exempt.update(ast.walk(node))  # prose
    on_lines = [node for node in ast.walk(tree) if getattr(node, "lineno", None) in lines]
    named = {node.id for node in on_lines if isinstance(node, ast.Name) and node not in exempt}
    for node in tree.body:
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) in named:
            on_lines += ast.walk(node.value)
    kinds = ast.Constant | ast.Compare | ast.BinOp | ast.If | ast.Attribute
    return [node for node in on_lines if isinstance(node, kinds) and node not in exempt]


def mutate(node):
    if isinstance(node, ast.Constant):
        node.value = f"{node.value}x"
    elif isinstance(node, ast.Compare):
        node.ops[0] = ast.NotEq() if isinstance(node.ops[0], ast.Eq) else ast.Eq()
    elif isinstance(node, ast.BinOp):
        node.op = ast.Sub() if isinstance(node.op, ast.Add) else ast.Add()
    elif isinstance(node, ast.If):
        node.test = ast.UnaryOp(ast.Not(), node.test)
    else:
        node.attr += "_other"


@pytest.mark.slow
@pytest.mark.long(minutes=2)
def test_no_edit_to_code_that_ran_leaves_the_digest_unchanged(project, copy, tmp_path):
    (traces := tmp_path / "traces").mkdir()
    (traces / "sitecustomize.py").write_text(TRACER)
    project.env |= {"PYTHONPATH": str(traces), "TRACES": str(traces)}
    sets = [project.write_pairs(name, toy.pairs(40, 40 * i)) for i, name in enumerate("abc")]
    teacher = TINY_TEACHER | {"epochs": 1}
    project.configure(sets[:1], devtest=sets[1:2], test=sets[2:], teacher=teacher)
    project.run()

    ran = {}
    for trace in traces.glob("*.json"):
        entry_points, lines = json.loads(trace.read_text())
        for file, line in lines:
            ran.setdefault(tuple(entry_points), {}).setdefault(file, set()).add(line)
    assert {f"mtgraph.steps.{step}" for step in ("clean", "train", "report")} <= {e[0] for e in ran}

    generator, survivors = random.Random(1), []
    for entry_points, files in sorted(ran.items()):
        before = digest.code_of(entry_points, copy).digest
        for file in generator.choices(sorted(files), k=MUTANTS_PER_STEP):
            if not file.endswith(".py"):  # generated, as the methods of a dataclass are
                continue
            path = copy / os.path.relpath(file, SOURCE)
            tree = ast.parse(original := path.read_text())
            if nodes := mutable_nodes(tree, files[file]):
                mutate(node := generator.choice(nodes))
                path.write_text(ast.unparse(tree))
                with contextlib.suppress(FileNotFoundError):  # The edit misspelt a data file.
                    if digest.code_of(entry_points, copy).digest == before:
                        survivors.append(f"{entry_points[0]}: {file}:{node.lineno}")
                path.write_text(original)
    assert survivors == []
