"""Arguments that several commands share."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from mtgraph.config.validated import Config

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


def load_config(name: str, assignments: list[str] | None, target: str | None) -> "Config":
    from mtgraph.config import stages
    from mtgraph.config.load import load
    from mtgraph.config.suggest import unknown
    from mtgraph.errors import UsageError

    if target and not stages.resolve(target):
        raise UsageError(f"--target: {unknown('kind', target, stages.names())}")
    return load(name, [*(assignments or []), *([f"target-stage={target}"] if target else [])])
