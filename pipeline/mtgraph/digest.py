"""Digests of what can change a task's output: values, files, code and libraries.

Code is found by following imports from a step's module, and hashed as syntax trees, so that
comments, docstrings and layout count for nothing. Nothing is imported to do so.
"""

import ast
import functools
import hashlib
import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

_SOURCE_ROOT = Path(__file__).parent.parent
_PACKAGE = "mtgraph"


def of_value(value: object) -> str:
    """The digest of JSON-like data, whatever the order of its keys."""
    canonical = json.dumps(value, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(canonical.encode()).hexdigest()


def of_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def of_source(path: Path) -> str:
    """Like `of_file`, but blind to the comments of Python and of shell scripts."""
    if path.suffix == ".py":
        return _parse(path.stem, path, path.read_bytes()).digest
    if path.suffix == ".sh":
        return of_value(
            [line for line in path.read_text().splitlines() if not line.startswith("# ")]
        )
    return of_file(path)


def of_folder(folder: Path) -> str:
    files = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return of_value({str(p.relative_to(folder)): of_file(p) for p in files if p.is_file()})


@dataclass(frozen=True)
class Code:
    """Everything that importing some modules can load."""

    modules: dict[str, str]  # dotted name -> digest, the data files that it names included
    libraries: frozenset[str]  # top-level imports from outside the standard library

    @functools.cached_property
    def digest(self) -> str:
        return of_value(self.modules)

    def environment(self) -> dict[str, str]:
        """The versions of Python and of these libraries in the running interpreter."""
        python = f"{sys.version_info.major}.{sys.version_info.minor}"
        return {"python": python} | {name: _installed_version(name) for name in self.libraries}


def code_of(entry_points: Iterable[str], root: Path = _SOURCE_ROOT) -> Code:
    """Follow the imports of these modules, those inside functions too."""
    modules: dict[str, str] = {}
    libraries: set[str] = set()
    pending = list(entry_points)
    if missing := [name for name in pending if _find(name, root) is None]:
        raise ModuleNotFoundError(f"no module {missing[0]} in {root}")
    while pending:
        name = pending.pop()
        top, *_ = name.split(".")
        if top != _PACKAGE:
            libraries.add(top)
        elif name not in modules and (path := _find(name, root)):
            source = _parse(name, path, path.read_bytes())
            modules[name] = of_value([source.digest, _data_files(path, source.strings)])
            pending += source.imports
            pending.append(name.rpartition(".")[0] or _PACKAGE)
    return Code(modules, frozenset(libraries - sys.stdlib_module_names))


@dataclass(frozen=True)
class _Source:
    digest: str
    imports: frozenset[str]  # `from a import b` gives `a` and `a.b`, since `b` may be a module
    strings: frozenset[str]


def _find(name: str, root: Path) -> Path | None:
    base = root.joinpath(*name.split("."))
    return next((p for p in (base / "__init__.py", base.with_suffix(".py")) if p.is_file()), None)


@functools.cache
def _parse(name: str, path: Path, text: bytes) -> _Source:
    package = name if path.name == "__init__.py" else name.rpartition(".")[0]
    imports: set[str] = set()
    strings: set[str] = set()

    def shape(node: object) -> object:
        if isinstance(node, list):
            return [shape(item) for item in node if not _is_docstring(item)]
        if not isinstance(node, ast.AST):
            return repr(node)
        if isinstance(node, ast.Import | ast.ImportFrom):
            imports.update(_imported(node, package))
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            strings.add(node.value)
        # Empty fields are left out because new Python versions add them.
        fields = {key: shape(value) for key, value in ast.iter_fields(node) if value is not None}
        return [type(node).__name__, {key: value for key, value in fields.items() if value}]

    digest = of_value(shape(ast.parse(text, path)))
    return _Source(digest, frozenset(imports), frozenset(strings))


def _is_docstring(node: object) -> bool:
    return (
        isinstance(node, ast.Expr)
        and isinstance(node.value, ast.Constant)
        and isinstance(node.value.value, str)
    )


def _imported(node: ast.Import | ast.ImportFrom, package: str) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
        return
    anchor = [package.rsplit(".", node.level - 1)[0]] if node.level else []
    base = ".".join(anchor + ([node.module] if node.module else []))
    yield base
    yield from (f"{base}.{alias.name}" for alias in node.names)


def _data_files(module: Path, strings: frozenset[str]) -> dict[str, str]:
    """The files and folders beside a module that its code names, such as templates."""
    named = (path for path in module.parent.iterdir() if path.name in strings)
    return {
        path.name: of_folder(path) if path.is_dir() else of_source(path)
        for path in named
        if not (path / "__init__.py").exists()
    }


@functools.cache
def _installed_version(library: str) -> str:
    try:
        return metadata.version(library)
    except metadata.PackageNotFoundError:  # distributed under another name, or not installed
        distributions = sorted(set(_distributions().get(library, [])))
        return " ".join(metadata.version(name) for name in distributions) or "absent"


_distributions = functools.cache(metadata.packages_distributions)  # reads every RECORD: slow
