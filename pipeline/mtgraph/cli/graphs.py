"""`plan` and `run`."""

import sys
from enum import StrEnum
from typing import Annotated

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
    from mtgraph.runner import graph, outcome
    from mtgraph.runner.store import Store

    outcomes = outcome.plan(
        graph.target_tasks(load_config(config, assignments, target)), Store(work_dir)
    )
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
    from mtgraph.cli import display, tables
    from mtgraph.runner import graph, machine, outcome, preflight
    from mtgraph.runner.local import LocalRun, Tracking
    from mtgraph.runner.record import RunRecord
    from mtgraph.runner.store import Store

    loaded = load_config(config, assignments, target)
    for note in loaded.notes:
        print(note, file=sys.stderr)
    if loaded.values["previous-group-ids"]:
        problem = "only Taskcluster can reuse its groups; here, the store decides what runs"
        print(
            f"warning: {loaded.document.describe(['previous-group-ids'], problem)}", file=sys.stderr
        )
    tasks, hardware, store = graph.target_tasks(loaded), machine.for_config(loaded), Store(work_dir)
    preflight.check(outcome.plan(tasks, store))
    tracking = Tracking(loaded, store.work_dir)
    with display.watching(tasks) as observer:
        local = LocalRun(
            tasks, store, hardware, RunRecord(store.work_dir, loaded), [observer, tracking]
        )
        outcomes = local.execute()

    tables.print_results(outcomes, sys.stderr if as_json else sys.stdout)
    if as_json:
        print_json({"tasks": [task.to_json() for task in outcomes]})
    if local.was_interrupted:
        raise typer.Exit(_INTERRUPTED)
    if any(task.state == "failed" for task in outcomes):
        raise typer.Exit(1)
