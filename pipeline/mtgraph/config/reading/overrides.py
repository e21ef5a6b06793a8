"""`--set dotted.key=VALUE`."""

from typing import Any

from mtgraph.config import locations
from mtgraph.config.reading.document import Document, KeyPath, parse
from mtgraph.errors import UsageError

# Its keys are dataset names, which may hold dots themselves.
_FREE_FORM = "dataset-thresholds"


def apply(document: Document, assignment: str) -> None:
    """Set one value, written in YAML. `null` removes the key."""
    key, _, written = assignment.partition("=")
    # Errors repeat the origin, perhaps into a public log.
    may_hold_key = "endpoint" in assignment or locations.has_credentials(written)
    origin = f"--set {key}=…" if may_hold_key else f"--set {assignment}"
    dotted, text = _split(assignment)
    if not text or not all(_keys(dotted)):
        raise UsageError(f"{origin}: write it as dotted.key=VALUE, such as teacher.epochs=3")
    value = parse(text, origin).data
    if not put(document, dotted, value, origin):
        raise UsageError(f"{origin}: the config has no {dotted} to remove")


def put(document: Document, dotted: str, value: object, origin: str) -> bool:
    """Set a key, or remove it for None. Return False if there was none to remove."""
    keys = _keys(dotted)
    if document.data is None:
        document.data = {}
    parent: Any = document.data
    path: KeyPath = ()
    for depth, key in enumerate(keys, 1):
        slot = _slot(parent, key, origin)
        path = (*path, slot)
        if depth < len(keys):
            if isinstance(parent, dict) and parent.get(key) is None:
                parent[key] = {}
                document.origins[path] = origin
            parent = parent[slot]

    if value is not None:
        parent[slot] = value
    elif isinstance(parent, list) or slot in parent:
        del parent[slot]
    else:
        return False
    document.origins = {p: line for p, line in document.origins.items() if p[: len(path)] != path}
    document.origins[path] = origin
    return True


def _keys(dotted: str) -> list[str]:
    if dotted.startswith("sweep."):  # Its keys are dotted keys themselves.
        return dotted.split(".", 1)
    head, free_form, name = dotted.partition(f".{_FREE_FORM}.")
    return head.split(".") + ([_FREE_FORM, name] if free_form else [])


def _split(assignment: str) -> tuple[str, str]:
    if f".{_FREE_FORM}." in assignment:  # the key may hold `==`, as in pypi_Django==6.1.4
        dotted, _, text = assignment.rpartition("=")
    else:
        dotted, _, text = assignment.partition("=")
    return dotted, text


def _slot(parent: object, key: str, origin: str) -> Any:
    if isinstance(parent, dict):
        return key
    if not isinstance(parent, list):
        raise UsageError(f'{origin}: "{key}" cannot be set inside the plain value {parent!r}')
    if not key.isdecimal() or int(key) >= len(parent):
        raise UsageError(f'{origin}: "{key}" is not a position in a list of {len(parent)}')
    return int(key)
