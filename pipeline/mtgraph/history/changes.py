"""How a task differs from the one that an earlier run had in its place."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from mtgraph.history.runs import Earlier
from mtgraph.plan.graph import Task
from mtgraph.plan.spec import Step
from mtgraph.shipped import shipped
from mtgraph.store import manifest
from mtgraph.store.manifest import Provenance
from mtgraph.store.store import Entry

_LONGEST_VALUE = 60
# A step's setting, and the ends of the keys that decide it as a whole.
_DECIDED_BY = {"recipes": ("teacher.model", "teacher.engine")} | dict.fromkeys(
    ["rules", "held-out", "threshold", "min-fluency"], (".trusted",)
)

_Differences = dict[str, tuple[Any, Any]]  # the value before and after, by its dotted name


@dataclass(frozen=True)
class Change:
    type: Literal["setting", "module", "library", "file", "parent", "entry"]
    name: str
    how: str
    before: object = None
    after: object = None

    @property
    def is_code(self) -> bool:
        return self.type in ("module", "library")

    def __str__(self) -> str:
        return self.how if self.type == "entry" else f"{self.type} {self.name} {self.how}"


def since(
    earlier: Earlier, made: Provenance, task: Task, entries: Mapping[str, Entry], config: object
) -> list[Change]:
    """Of the parents, only those in `entries` are compared. `config` holds today's values."""
    return [
        *_settings(made, task.step, _differences(earlier.run.config, config)),
        *_files(made, task.step),
        *_code(made, task.step),
        *_parents(earlier, made, task, entries),
    ]


def _settings(made: Provenance, step: Step, in_config: _Differences) -> Iterator[Change]:
    """Under the config's names for them, where those can be told."""
    found: _Differences = {}
    for name, (before, after) in _differences(made.settings, step.settings).items():
        last, deciding = name.rpartition(".")[2], _DECIDED_BY.get(name.partition(".")[0], ())
        keys = [key for key, (_, now) in in_config.items() if last in key and now == after]
        if key := max(keys, key=lambda key: key.endswith(last), default=None):
            # With `model: auto`, one key takes the place of a value in each preset.
            is_clear = found.get(key, (before, after)) == (before, after)
            found[key] = (before, after) if is_clear else in_config[key]
        elif wholes := [key for key in in_config if key.endswith(deciding)]:
            found |= {key: in_config[key] for key in wholes}
        else:
            found[name] = before, after
    for role, modules in _differences(made.uses, step.uses).items():
        was, now = (module and module.rpartition(".")[2] for module in modules)
        if not any(role in name.split(".") for name in found):
            found[next((k for k, v in in_config.items() if v[1] == now and now), role)] = was, now
    return (_replaced("setting", name, *values) for name, values in found.items())


def _files(made: Provenance, step: Step) -> Iterator[Change]:
    for name in sorted(made.files.keys() - step.files.keys()):
        yield Change("file", name, "is no longer read", before=made.files[name])
    for name, file in step.files.items():
        if (before := made.files.get(name)) != file.sha256:
            how, path = "changed" if before else "is new", Path(file.path)
            if path.is_relative_to(ours := shipped("toolchains")):
                yield Change("module", str(path.relative_to(ours.parent)), how, before, file.sha256)
            else:
                yield Change("file", file.path, how, before, file.sha256)


def _code(made: Provenance, step: Step) -> Iterator[Change]:
    """Modules and libraries come and go only through an edit or a setting, which is the cause."""
    for name, after in sorted(step.modules().items()):
        if (before := made.modules.get(name, after)) != after:
            yield Change("module", name, "changed", before, after)
    for name, after in sorted(step.environment.items()):
        if (before := made.environment.get(name, after)) != after:
            yield _replaced("library", name, before, after)


def _parents(
    earlier: Earlier, made: Provenance, task: Task, entries: Mapping[str, Entry]
) -> Iterator[Change]:
    were, read_before = set(earlier.dependencies), set(made.inputs.values())
    for label in sorted(were - set(task.dependencies)):
        yield Change("parent", label, "is no longer read")
    for label in task.dependencies:
        if label not in were:
            yield Change("parent", label, "is new")
        elif label in entries:
            read = manifest.input_checksums(task.step, {label: entries[label].manifest})
            moved = [name for name, now in read.items() if made.inputs.get(name, now) != now]
            if other := [Path(name).name for name in moved if read[name] not in read_before]:
                yield Change("parent", label, f"wrote another {', '.join(dict.fromkeys(other))}")
            elif moved and were == set(task.dependencies):
                yield Change("parent", label, "is read in another place")


def _replaced(what: Literal["setting", "library"], name: str, before: Any, after: Any) -> Change:
    return Change(what, name, f"changed from {_shown(before)} to {_shown(after)}", before, after)


def _shown(value: object) -> str:
    if value is None:
        return "nothing"
    text = value if isinstance(value, str) and value else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"


def _differences(before: Any, after: Any, name: str = "") -> _Differences:
    """`before` has been through JSON."""
    if isinstance(before, dict | None) and isinstance(after, dict | None) and (before or after):
        before, after = before or {}, after or {}
        pairs = {f"{name}.{key}": (before.get(key), after.get(key)) for key in after | before}
    elif _are_records(before) and _are_records(after) and len(before) == len(after):
        pairs = {f"{name}.{i}": pair for i, pair in enumerate(zip(before, after, strict=True))}
    else:
        after = json.loads(json.dumps(after))
        return {} if before == after else {name.lstrip("."): (before, after)}
    return {k: v for key, pair in pairs.items() for k, v in _differences(*pair, key).items()}


def _are_records(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)
