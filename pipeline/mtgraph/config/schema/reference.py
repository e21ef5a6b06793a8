"""Writes `docs/config.md` from the schema: `python -m mtgraph.config.schema.reference`."""

import json
from collections.abc import Iterator

from mtgraph.config.schema.declaration import validator_of
from mtgraph.config.schema.validators import REQUIRED, Choice, Key, KnownKeys, ListOf
from mtgraph.config.sections.root import Sections

_INTRODUCTION = """\
# Config

A config is YAML, in a format that extends that of mozilla/translations. Only `experiment.src`,
`experiment.trg` and `datasets.train` are required. Relative paths start at the config's folder.
[Mozilla's further keys](mozilla.md) are taken too. An unknown or repeated key is an error.
`no` is Norwegian, and `5e-3` is a number.

This page is generated from the schema by
`python -m mtgraph.config.schema.reference > docs/config.md`.
"""


def markdown() -> str:
    return "\n".join([_INTRODUCTION, *_tables("", validator_of(Sections), {})])


def _tables(path: str, section: KnownKeys, listed: dict[tuple[str, str], str]) -> Iterator[str]:
    """`listed` has the path of each key's table so far. No key is listed a second time."""
    keys = {(key.name, key.describe()): key for key in section.keys if key.describe}
    earlier = dict.fromkeys(f"`{listed[identity]}`" for identity in keys if identity in listed)
    new = {identity: key for identity, key in keys.items() if identity not in listed}
    listed.update(dict.fromkeys(new, path))

    yield f"## `{path}`\n" if path else "## Top level\n"
    if earlier:
        names = ", ".join(f"`{name}`" for name, text in keys if (name, text) not in new)
        yield f"It takes {names}, as described under {' and '.join(earlier)}.\n"
    if new:
        rows = (_row(key, description) for (_, description), key in new.items())
        yield "\n".join(["| Key | Default | Meaning |", "| --- | --- | --- |", *rows, ""])
    for key in new.values():
        is_list = isinstance(key.validator, ListOf)
        inner = key.validator.item if isinstance(key.validator, ListOf) else key.validator
        if isinstance(inner, KnownKeys):
            yield from _tables(
                f"{path}.{key.name}{'[]' if is_list else ''}".lstrip("."), inner, listed
            )


def _row(key: Key, description: str) -> str:
    default = "required" if key.default is REQUIRED else ""
    if key.default not in (REQUIRED, None, {}, []):
        default = "`" + json.dumps(key.default).replace('"', "") + "`"
    if isinstance(key.validator, Choice):
        description += f" One of {', '.join(f'`{option}`' for option in key.validator.options)}."
    return f"| `{key.name}` | {default} | {description} |"


if __name__ == "__main__":
    print(markdown(), end="")
