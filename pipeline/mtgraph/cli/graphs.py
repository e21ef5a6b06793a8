"""`plan`, `run` and `publish`."""

import json
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mtgraph.cli.options import (
    DEFAULT_WORK_DIR,
    AsJson,
    Assignments,
    ConfigName,
    Target,
    WorkDir,
    load_config,
    print_json,
)
from mtgraph.errors import GateError, UsageError

if TYPE_CHECKING:
    from mtgraph.config.validated import Config

_INTERRUPTED = 130


class Venue(StrEnum):
    LOCAL = "local"


def plan(
    config: ConfigName,
    target: Target = None,
    assignments: Assignments = None,
    work_dir: WorkDir = DEFAULT_WORK_DIR,
    as_json: AsJson = False,
) -> None:
    """List the tasks and which are cached. Runs nothing and needs no network."""
    from mtgraph.cli import tables
    from mtgraph.runner import graph, outcome, pins
    from mtgraph.runner.store import Store

    loaded = pins.pinned(load_config(config, assignments, target), work_dir, offline=True)
    outcomes = outcome.plan(graph.target_tasks(loaded), Store(work_dir))
    if as_json:
        print_json({"tasks": [task.to_json() for task in outcomes]})
    else:
        tables.print_plan(outcomes)


def run(
    config: ConfigName,
    on: Annotated[Venue, typer.Option(help="Where the tasks run.")] = Venue.LOCAL,
    target: Target = None,
    assignments: Assignments = None,
    work_dir: WorkDir = DEFAULT_WORK_DIR,
    as_json: AsJson = False,
) -> None:
    """Run the tasks that are not cached."""
    _run(load_config(config, assignments, target), work_dir, as_json)


def publish(
    config: ConfigName,
    to: Annotated[
        str | None, typer.Option(metavar="LOCATION", help="Else publish.location.")
    ] = None,
    assignments: Assignments = None,
    work_dir: WorkDir = DEFAULT_WORK_DIR,
    as_json: AsJson = False,
) -> None:
    """Publish the config's model if it passes the gate. Runs whatever is not cached."""
    from mtgraph.config import locations

    if to:
        location = to if locations.is_remote(to) else str(Path(to).absolute())
        if locations.has_credentials(location):
            raise UsageError("--to must hold no credentials; they come from the environment")
        assignments = [*(assignments or []), f"publish.location={json.dumps(location)}"]
    loaded = load_config(config, assignments, "publish")
    if "publish" not in loaded.values:
        raise UsageError("say where to: with --to, or with publish.location in the config")
    _run(loaded, work_dir, as_json)


def _run(config: "Config", work_dir: Path, as_json: bool) -> None:
    from mtgraph.cli import display, tables
    from mtgraph.runner import graph, machine, outcome, pins, preflight
    from mtgraph.runner.local import LocalRun, Tracking
    from mtgraph.runner.record import RunRecord
    from mtgraph.runner.results import fails_gate
    from mtgraph.runner.store import Store

    config = pins.pinned(config, work_dir, offline=False)
    for note in config.notes:
        print(note, file=sys.stderr)
    if config.values["previous-group-ids"]:
        problem = "only Taskcluster can reuse its groups; here, the store decides what runs"
        print(
            f"warning: {config.document.describe(['previous-group-ids'], problem)}", file=sys.stderr
        )
    tasks, hardware, store = graph.target_tasks(config), machine.for_config(config), Store(work_dir)
    preflight.check(outcome.plan(tasks, store))
    tracking = Tracking(config, store.work_dir)
    with display.watching(tasks) as observer:
        record = RunRecord(store.work_dir, config)
        local = LocalRun(tasks, store, hardware, record, [observer, tracking])
        outcomes = local.execute()

    tables.print_results(outcomes, sys.stderr if as_json else sys.stdout)
    if as_json:
        print_json({"tasks": [task.to_json() for task in outcomes]})
    if local.was_interrupted:
        raise typer.Exit(_INTERRUPTED)
    if any(task.state == "failed" for task in outcomes):
        raise typer.Exit(1)
    if any(task.entry and fails_gate(task.entry.output) for task in outcomes):
        raise typer.Exit(GateError.exit_status)
