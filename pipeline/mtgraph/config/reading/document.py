"""Reads YAML into plain data, and remembers where each value was written."""

import contextlib
import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from mtgraph.errors import UsageError

KeyPath = tuple[Hashable, ...]
Problem = tuple[KeyPath, str]  # where in the config, and what is wrong there

_MOST_VALUES = 1_000_000  # aliases can make a small file expand without end
_DEEPEST = 32
_MERGE_KEY = "<<"
# YAML 1.2's scalars, plus `1_000`. PyYAML's own would read Norwegian as false and 5e-3 as text.
_INTEGER = re.compile(r"[-+]?(0|[1-9]\d*(_\d+)*)")
_FLOAT = re.compile(r"[-+]?(\d+\.\d*|\.\d+|\d+(?=[eE]))([eE][-+]?\d{1,2})?")
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}


class EntryError(Exception):
    """What is wrong with an entry. The caller knows where it was written."""


@dataclass
class Document:
    """A config as it was written, before validation."""

    name: str
    data: Any
    origins: dict[KeyPath, str] = field(default_factory=dict)

    def describe(self, path: Sequence[Hashable], problem: str) -> str:
        """`run.yml:14: datasets.test[2]: problem`, with the nearest line that is known."""
        key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path)
        return ": ".join(filter(None, [self.origin_of(path), key.lstrip("."), problem]))

    def origin_of(self, path: Sequence[Hashable]) -> str:
        prefixes = (tuple(path[:end]) for end in range(len(path), -1, -1))
        return next((self.origins[p] for p in prefixes if p in self.origins), self.name)

    def error(self, path: Sequence[Hashable], problem: str) -> UsageError:
        return UsageError(self.describe(path, problem))

    def errors(self, problems: Sequence[Problem]) -> UsageError:
        return UsageError("\n".join(self.describe(*problem) for problem in problems))

    @contextlib.contextmanager
    def reading(self, *path: Hashable) -> Iterator[None]:
        """Gives an `EntryError` its place."""
        try:
            yield
        except EntryError as error:
            raise self.error(path, str(error)) from None


def read(path: Path) -> Document:
    try:
        return parse(path.read_bytes(), str(path))
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None


def parse(text: str | bytes, name: str) -> Document:
    document = Document(name, None)
    try:
        root = yaml.compose(text, Loader=yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        line = f":{mark.line + 1}" if mark else ""
        raise UsageError(f"{name}{line}: not valid YAML: {error.problem}") from None
    except yaml.reader.ReaderError as error:
        line = f":{text[: error.position].count(10) + 1}" if isinstance(text, bytes) else ""
        raise UsageError(f"{name}{line}: {error.reason}; save the config as UTF-8 text") from None
    except RecursionError:
        raise UsageError(f"{name}: nested too deeply to be a config") from None
    if root is not None:
        document.data = _build(root, (), document)
    return document


def _build(node: yaml.Node, path: KeyPath, document: Document) -> Any:
    document.origins.setdefault(path, f"{document.name}:{node.start_mark.line + 1}")
    if len(path) > _DEEPEST or len(document.origins) > _MOST_VALUES:
        raise document.error(path[:1], "too large or nested too deeply to be a config")
    if isinstance(node, yaml.SequenceNode):
        return [_build(item, (*path, index), document) for index, item in enumerate(node.value)]
    if isinstance(node, yaml.MappingNode):
        return _build_mapping(node, path, document)
    return _scalar(node)


def _build_mapping(node: yaml.MappingNode, path: KeyPath, document: Document) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    lines: dict[str, int] = {}
    for key_node, value_node in node.value:
        key, line = key_node.value, key_node.start_mark.line + 1
        if not isinstance(key_node, yaml.ScalarNode):
            raise UsageError(f"{document.name}:{line}: a key must be plain text")
        document.origins[(*path, key)] = f"{document.name}:{line}"
        if key in lines:
            raise document.error((*path, key), f"given twice, first on line {lines[key]}")
        lines[key] = line
        mapping[key] = _build(value_node, (*path, key), document)

    merged = mapping.pop(_MERGE_KEY, [])
    for inherited in merged if isinstance(merged, list) else [merged]:
        if not isinstance(inherited, dict):
            raise document.error((*path, _MERGE_KEY), "only a mapping can be merged")
        mapping = inherited | mapping
    return mapping


def _scalar(node: yaml.Node) -> object:
    text: str = node.value
    if getattr(node, "style", None):  # quoted
        return text
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _FLOAT.fullmatch(text) else text
