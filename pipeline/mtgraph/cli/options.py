"""Arguments that several commands share."""

import functools
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mtgraph.errors import UsageError

if TYPE_CHECKING:
    from mtgraph.config.validated import Config
    from mtgraph.plan.graph import Task
    from mtgraph.store.store import Store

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
Reuse = Annotated[
    str | None,
    typer.Option(metavar="RUN", help="Keep that run's results where only the code has changed."),
]
Keep = Annotated[
    list[str] | None,
    typer.Option(
        metavar="KIND",
        help="With --reuse: keep just this kind and its ancestors, despite new settings too.",
    ),
]
WorkDir = Annotated[Path, typer.Option(metavar="DIR", help="Holds the store and the run records.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]

DEFAULT_WORK_DIR = Path(".mtgraph")


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2))


def tasks_of(
    config: "Config", store: "Store", run: str | None, kinds: list[str] | None
) -> list["Task"]:
    from mtgraph.history import reuse
    from mtgraph.plan import graph

    if run:
        tell = functools.partial(print, file=sys.stderr)
        return reuse.tasks_reusing(config, store, run, kinds or [], tell)
    if kinds:
        raise UsageError("--keep needs --reuse, to say which run the results come from")
    return graph.target_tasks(config)


def load_config(name: str, assignments: list[str] | None, target: str | None) -> "Config":
    from mtgraph.config import stages
    from mtgraph.plan.load import load
    from mtgraph.suggest import unknown

    if target and not stages.resolve(target):
        raise UsageError(f"--target: {unknown('kind', target, stages.names())}")
    return load(name, [*(assignments or []), *([f"target-stage={target}"] if target else [])])
