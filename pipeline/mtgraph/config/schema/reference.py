"""Writes `docs/config.md` from the schema: `python -m mtgraph.config.schema.reference`."""

import functools
import json
from collections.abc import Iterator
from pathlib import Path

import yaml

from mtgraph.config.schema.declaration import validator_of
from mtgraph.config.schema.validators import REQUIRED, Choice, Key, KnownKeys, ListOf
from mtgraph.config.sections.root import Sections

_INTRODUCTION = """\
# Config

A config is one YAML file. This page lists all of its keys, with an example of each section.

- Only `experiment.src`, `experiment.trg` and `datasets.train` are required.
- Relative paths start at the config's folder.
- An unknown or repeated key is an error.
- `no` is read as Norwegian, and `5e-3` as a number.
- The format extends that of mozilla/translations, so [Mozilla's keys](mozilla.md) are taken too.

An editor with YAML support can complete and check a config from
[the JSON Schema](config.schema.json). Write the schema of your version beside the config with
`mtgraph schema > mtgraph.schema.json`, and make this the config's first line:

    # yaml-language-server: $schema=mtgraph.schema.json

`mtgraph check` also finds what a schema cannot, such as a missing file or keys that contradict
each other.

`make generated` writes this page and the schema from the code.
"""


def markdown() -> str:
    return "\n".join([_INTRODUCTION, *_tables("", validator_of(Sections), {})])


@functools.cache
def examples() -> dict[str, str]:
    """Return each section's example, as YAML."""
    read: dict[str, str] = yaml.safe_load(Path(__file__).with_name("examples.yml").read_bytes())
    return read


def _tables(path: str, section: KnownKeys, listed: dict[tuple[str, str], str]) -> Iterator[str]:
    """`listed` has the path of each key's table so far. No key is listed a second time."""
    keys = {(key.name, key.describe()): key for key in section.keys if key.describe}
    earlier = dict.fromkeys(f"`{listed[identity]}`" for identity in keys if identity in listed)
    new = {identity: key for identity, key in keys.items() if identity not in listed}
    listed.update(dict.fromkeys(new, path))

    yield f"## `{path}`\n" if path else "## Top level\n"
    if path in examples():
        yield f"```yaml\n{examples()[path]}```\n"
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
        elif not path and key.name in examples():
            yield f"## `{key.name}`\n\n```yaml\n{examples()[key.name]}```\n"


def _row(key: Key, description: str) -> str:
    default = "required" if key.default is REQUIRED else ""
    if key.default not in (REQUIRED, None, {}, []):
        default = "`" + json.dumps(key.default).replace('"', "") + "`"
    if isinstance(key.validator, Choice):
        description += f" One of {', '.join(f'`{option}`' for option in key.validator.options)}."
    return f"| `{key.name}` | {default} | {description} |"


if __name__ == "__main__":
    print(markdown(), end="")
