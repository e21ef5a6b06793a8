"""Finds and hashes the code that a step can run, without importing any of it.

Names are followed from the step's modules to top-level definitions, across imports. A class
counts as a whole, and so does a module that is used as a value. Statements that do something on
import count in every module that is loaded.
"""

import functools
import re
import sys
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from mtgraph.digest import remembered
from mtgraph.digest.statements import Statement
from mtgraph.digest.values import of_file, of_value

_SOURCE_ROOT = Path(__file__).parents[2]
_PACKAGE = "mtgraph"
_CONFIG_PACKAGE = "mtgraph.config."
_CAN_NAME_ANYTHING = frozenset(["eval", "exec", "globals"])


@dataclass(frozen=True)
class Code:
    """The code that some modules can run."""

    modules: dict[str, str]  # for each module, the digest of the part of it that can run
    libraries: frozenset[str]  # those from outside the standard library that this part uses

    @functools.cached_property
    def digest(self) -> str:
        return of_value(self.modules)

    def environment(self) -> dict[str, str]:
        """Return the versions of Python and of these libraries in the running interpreter."""
        python = f"{sys.version_info.major}.{sys.version_info.minor}"
        return {"python": python} | {name: _installed_version(name) for name in self.libraries}


def code_of(entry_points: Iterable[str], root: Path = _SOURCE_ROOT) -> Code:
    """Follow the public definitions of these modules."""
    search = _Search(root)
    for name in entry_points:
        if not (module := search.load(name)):
            raise ModuleNotFoundError(f"no module {name} in {root}")
        for statement in module.statements:
            if statement.name and not (statement.name.startswith("_") or statement.is_import):
                search.reach(module, statement)
                # The runner builds the settings and the job, which a step names only as types.
                for type_name in statement.signature_types:
                    search.follow(module, type_name, as_type=True)
    return search.finish()


class _Module:
    def __init__(self, name: str, path: Path, source: bytes) -> None:
        self.name, self.folder = name, path.parent
        package = name if path.name == "__init__.py" else name.rpartition(".")[0]
        self.statements = remembered.read(source, package, name.startswith(_CONFIG_PACKAGE))
        self.definitions: dict[str | None, list[Statement]] = defaultdict(list)
        for statement in self.statements:
            self.definitions[statement.name].append(statement)
        # A `try` or an `if` at the top level may import names for the whole module.
        self.conditional_imports = [pair for s in self.definitions[None] for pair in s.imports]


_parsed = functools.cache(_Module)


class _Search:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._modules: dict[str, _Module | None] = {}
        self._reached: set[Statement] = set()
        self._pending: list[tuple[_Module, Statement]] = []
        self._followed: set[tuple[str, bool]] = set()
        self._libraries: set[str] = set()

    def load(self, name: str) -> _Module | None:
        """Return the module of this name, if there is one, and reach what importing it does."""
        if name in self._modules or name.partition(".")[0] != _PACKAGE:
            return self._modules.get(name)
        self._modules[name] = None
        self.load(name.rpartition(".")[0])
        base = f"{self._root}/{name.replace('.', '/')}"
        paths = (Path(f"{base}.py"), Path(f"{base}/__init__.py"))
        if path := next((path for path in paths if path.is_file()), None):
            module = self._modules[name] = _parsed(name, path, path.read_bytes())
            for statement in module.statements:
                if statement.has_effect:
                    self.reach(module, statement)
                for imported in statement.loads if statement.is_import else []:
                    self.load(imported)
        return self._modules[name]

    def reach(self, module: _Module, statement: Statement) -> None:
        if statement not in self._reached:
            self._reached.add(statement)
            self._pending.append((module, statement))

    def follow(self, module: _Module, dotted: str, as_type: bool = False) -> None:
        """Reach what a name means in a module.

        A config class that is only named as a type arrives filled in, so its defaults do not count.
        """
        if (visit := (f"{module.name}:{dotted}", as_type)) in self._followed:
            return
        self._followed.add(visit)
        self._follow_imports(module.conditional_imports, dotted, as_type)
        for statement in module.definitions.get(dotted.partition(".")[0], []):
            self.reach(module, statement)
            if statement.is_import:
                self._follow_imports(statement.imports, dotted, as_type)
            elif statement.defaults and not as_type:
                self.reach(module, statement.defaults)
                for name in statement.field_types:
                    self.follow(module, name)

    def _follow_imports(self, imports: list[tuple[str, str]], dotted: str, as_type: bool) -> None:
        first, dot, rest = dotted.partition(".")
        for name, target in imports:
            if name == first:
                self._follow_absolute(target + dot + rest, as_type)

    def _follow_absolute(self, dotted: str, as_type: bool) -> None:
        name, *attributes = dotted.split(".")
        self._libraries.add(name)
        while module := self.load(name):
            if not attributes:
                self._reach_all(module)
                return
            self.follow(module, ".".join(attributes), as_type)
            name += f".{attributes.pop(0)}"

    def _reach_all(self, module: _Module) -> None:
        for name in filter(None, module.definitions):
            self.follow(module, name)

    def _expand(self, module: _Module, statement: Statement) -> None:
        for imported in statement.loads:
            self.load(imported)
            self._libraries.add(imported.partition(".")[0])
        if statement.is_import and statement.has_effect and statement.name:
            self.follow(module, statement.name)
        if not _CAN_NAME_ANYTHING.isdisjoint(statement.uses):
            self._reach_all(module)
        for names, as_type in ((statement.uses, False), (statement.field_types, True)):
            for name in names:
                self.follow(module, name, as_type)
                self._follow_imports(statement.imports, name, as_type)

    def finish(self) -> Code:
        while self._pending:
            self._expand(*self._pending.pop())
        digests = {}
        for module in filter(None, self._modules.values()):
            parts = [part for s in module.statements for part in (s, s.defaults)]
            if reached := [part for part in parts if part and part in self._reached]:
                data = [_of_data(module.folder / name) for s in reached for name in s.data_files]
                digests[module.name] = of_value([[part.digest for part in reached], data])
        return Code(digests, frozenset(self._libraries - sys.stdlib_module_names - {_PACKAGE}))


def _of_data(path: Path) -> object:
    """Hash a file or folder that code declares as `Path(__file__).with_name(NAME)`."""
    if path.is_dir():
        return {p.name: _of_data(p) for p in path.iterdir() if p.name != "__pycache__"}
    if path.suffix == ".py":
        return [statement.digest for statement in _parsed("", path, path.read_bytes()).statements]
    return of_file(path)


@functools.cache
def _installed_version(library: str) -> str:
    try:
        return _version(library)
    except metadata.PackageNotFoundError:  # distributed under another name, or not installed
        names = _declaring(library) or _distributions().get(library, [])
        return " ".join(map(_version, sorted(set(names)))) or "absent"


def _declaring(library: str) -> list[str]:
    """Return the distributions that list this among their top-level modules. Not all list any."""
    return [
        each.name
        for each in metadata.distributions()
        if library in (each.read_text("top_level.txt") or "").split()
    ]


def _version(distribution: str) -> str:
    """`metadata.version` would parse the whole of a long description too."""
    found = metadata.distribution(distribution)
    header = re.search(r"^Version: (\S+)", found.read_text("METADATA") or "", re.MULTILINE)
    return header[1] if header else found.version


_distributions = functools.cache(metadata.packages_distributions)  # reads every RECORD: slow
