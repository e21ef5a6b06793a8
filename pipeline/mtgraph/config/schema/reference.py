"""Writes `docs/config.md` from the schema: `python -m mtgraph.config.schema.reference`."""

import json
from collections.abc import Iterator

import voluptuous as vol

from mtgraph.config.schema.validators import FOREIGN, Choice, ListOf, Section, default_of
from mtgraph.config.sections.root import ROOT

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
    return "\n".join([_INTRODUCTION, *_tables("", ROOT)])


def _tables(path: str, section: Section) -> Iterator[str]:
    yield f"## `{path}`\n" if path else "## Top level\n"
    yield "| Key | Default | Meaning |\n| --- | --- | --- |"
    for key, validator in section.keys.items():
        if key.description == FOREIGN:
            continue
        options = validator.options if isinstance(validator, Choice) else []
        meaning = ": ".join(filter(None, [key.description, ", ".join(f"`{o}`" for o in options)]))
        yield f"| `{key}` | {_default(key)} | {meaning} |"
    yield ""
    for key, validator in section.keys.items():
        inner = validator.item if isinstance(validator, ListOf) else validator
        if isinstance(inner, Section):
            brackets = "[]" if inner is not validator else ""
            yield from _tables(f"{path}.{key}{brackets}".lstrip("."), inner)


def _default(key: vol.Marker) -> str:
    if isinstance(key, vol.Required):
        return "required"
    value = default_of(key)
    return "" if value in (None, {}, []) else f"`{json.dumps(value).replace(chr(34), '')}`"


if __name__ == "__main__":
    print(markdown(), end="")
