"""What the transforms have in common: their types, and a schema for what they are given."""

from collections.abc import Callable, Iterator
from typing import Any

import voluptuous as vol
from taskgraph.transforms.base import TransformConfig, TransformSequence

Description = dict[str, Any]
Descriptions = Iterator[Description]
Transform = Callable[[TransformConfig, Descriptions], Descriptions]


class _NamedKeys(vol.Schema):
    """Looks only at the keys that it names. Voluptuous is slow to pass over all the others."""

    def __init__(self, schema: dict[Any, Any]) -> None:
        super().__init__(schema, extra=vol.ALLOW_EXTRA)
        self._names = [str(key) for key in schema]

    def __call__(self, data: Description) -> Any:
        named = {name: data[name] for name in self._names if name in data}
        return super().__call__(named)  # type: ignore[no-untyped-call]


def validated(
    transform: Transform, schema: dict[Any, Any], extra: bool = True
) -> TransformSequence:
    """`extra` lets through the keys that are for other transforms."""
    sequence = TransformSequence()
    sequence.add_validate(_NamedKeys(schema) if extra else vol.Schema(schema))
    sequence.add(transform)
    return sequence


def parents_of(task: Description) -> dict[str, str]:
    """The `dependencies` of a task that has been bound to its step."""
    labels = (input_["task"] for input_ in task["attributes"]["step"]["inputs"].values())
    return {label: label for label in labels}


def kind_of(task: Description) -> str:
    """Return the kind under which a task that has been bound to its step is shown."""
    return str(task["attributes"]["step"]["name"])


def image_of(worker: Description, gpus: str) -> str:
    return str(worker.get("image") or ("base" if gpus == "none" else "train"))
