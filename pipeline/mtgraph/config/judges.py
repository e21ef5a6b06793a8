"""The models and the code by which translations are judged, as a config names them."""

import ast
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from mtgraph import digest
from mtgraph.config.reading.document import EntryError
from mtgraph.plan.addresses import HUB_NAME
from mtgraph.plan.datasets import located, sanitize


@dataclass(frozen=True)
class Model:
    slug: str
    path: Path | None
    settings: dict[str, object]  # a `settings.metric_model.Settings`


@dataclass(frozen=True)
class Function:
    name: str  # `FILE:NAME`, without the folder
    files: dict[str, Path]  # that file, and the modules beside it that it imports


def model(written: str, base: Path, pickled: bool = False) -> Model:
    """A folder, or `NAME[@REVISION]` on the Hugging Face Hub."""
    path = located(written, base)
    name, _, revision = written.partition("@")
    slug = f"{sanitize(Path(name).name)[:40]}-{digest.of_value([written, pickled])[:6]}"
    if os.path.isdir(path):  # noqa: PTH112 (false for a name that is too long)
        return Model(slug, path, {"address": None, "revision": None, "pickled": pickled})
    if not HUB_NAME.fullmatch(name):
        raise EntryError(f"there is no folder {path}, and it is not a name on the Hub either")
    return Model(slug, None, {"address": name, "revision": revision or None, "pickled": pickled})


def function(written: str, base: Path) -> Function:
    file, _, name = written.rpartition(":")
    if not (file.endswith(".py") and name.isidentifier()):
        raise EntryError("expected FILE.py:NAME, such as rewards.py:formality")
    path = located(file, base)
    found, pending = set(), [path]
    while pending:
        if (module := pending.pop()) not in found:
            found.add(module)
            pending += _imported_from(path.parent, module)
    files = {str(module.relative_to(path.parent)): module for module in sorted(found)}
    return Function(f"{path.name}:{name}", files)


def _imported_from(folder: Path, module: Path) -> Iterator[Path]:
    try:
        tree = ast.parse(module.read_bytes(), module)
    except OSError as error:
        raise EntryError(f"cannot read {module}: {error.strerror}") from None
    except (SyntaxError, ValueError) as error:
        raise EntryError(f"{module}:{getattr(error, 'lineno', 1)}: {error.args[0]}") from None
    for node in ast.walk(tree):
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        if isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names = [node.module]
        for top in (name.partition(".")[0] for name in names):
            yield from [*folder.glob(f"{top}.py"), *folder.glob(f"{top}/**/*.py")]
