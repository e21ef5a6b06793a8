"""Arguments that several commands share."""

import json
from pathlib import Path
from typing import Annotated

import typer

ConfigName = Annotated[
    str, typer.Argument(metavar="CONFIG", help="A path, or the name of a shipped config.")
]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a dotted config key. Repeatable."),
]
Target = Annotated[
    str | None, typer.Option(metavar="KIND", help="Only this kind's tasks and their ancestors.")
]
WorkDir = Annotated[Path, typer.Option(metavar="DIR", help="Holds the store and the run records.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]

DEFAULT_WORK_DIR = Path(".mtgraph")


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2))
