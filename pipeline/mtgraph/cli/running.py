"""`run` and `publish`."""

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
    Keep,
    Reuse,
    Target,
    WorkDir,
    load_config,
    print_json,
    tasks_of,
)
from mtgraph.config import locations
from mtgraph.errors import GateError, UsageError

if TYPE_CHECKING:
    from mtgraph.config.validated import Config

INTERRUPTED = 130
_QUICK_START = "quickstart"


class Venue(StrEnum):
    LOCAL = "local"
    SLURM = "slurm"


def run(
    config: ConfigName,
    on: Annotated[Venue, typer.Option(help="Where the tasks run.")] = Venue.LOCAL,
    detach: Annotated[
        bool, typer.Option("--detach", help="Return once Slurm has the jobs.")
    ] = False,
    target: Target = None,
    assignments: Assignments = None,
    reuse: Reuse = None,
    keep: Keep = None,
    cache: Annotated[
        str | None, typer.Option(metavar="LOCATION", help="A shared cache. Else cache.location.")
    ] = None,
    cache_write: Annotated[
        bool, typer.Option("--cache-write", help="Add this run's results to the shared cache.")
    ] = False,
    work_dir: WorkDir = DEFAULT_WORK_DIR,
    as_json: AsJson = False,
) -> None:
    """Run the tasks that are not cached."""
    if detach and on != Venue.SLURM:
        raise UsageError("--detach needs --on slurm")
    assignments = [*(assignments or []), *_located("--cache", "cache.location", cache)]
    loaded = load_config(config, assignments, target)
    if cache_write:
        if not loaded.sections.cache:
            raise UsageError("--cache-write needs --cache, or cache.location in the config")
        loaded = load_config(config, [*assignments, "cache.write=true"], target)
    _run(loaded, work_dir, reuse, keep, as_json, on, detach)


def publish(
    config: ConfigName,
    to: Annotated[
        str | None, typer.Option(metavar="LOCATION", help="Else publish.location.")
    ] = None,
    assignments: Assignments = None,
    reuse: Reuse = None,
    keep: Keep = None,
    work_dir: WorkDir = DEFAULT_WORK_DIR,
    as_json: AsJson = False,
) -> None:
    """Publish the config's model if it passes the gate. Runs whatever is not cached."""
    assignments = [*(assignments or []), *_located("--to", "publish.location", to)]
    loaded = load_config(config, assignments, "publish")
    if not loaded.sections.publish:
        raise UsageError("say where to: with --to, or with publish.location in the config")
    _run(loaded, work_dir, reuse, keep, as_json)


def _located(option: str, key: str, location: str | None) -> list[str]:
    """As assignments. A path on the command line starts here, not at the config."""
    if not location:
        return []
    if locations.has_credentials(location):
        raise UsageError(f"{option} must hold no credentials; they come from the environment")
    address = location if locations.is_remote(location) else str(Path(location).absolute())
    return [f"{key}={json.dumps(address, ensure_ascii=False)}"]


def _run(
    config: "Config",
    work_dir: Path,
    reuse: str | None,
    keep: list[str] | None,
    as_json: bool,
    on: Venue = Venue.LOCAL,
    detach: bool = False,
) -> None:
    from mtgraph.cli import display, forecasts, tables
    from mtgraph.executors import execution, machine
    from mtgraph.executors.slurm.run import run_on_slurm
    from mtgraph.history import pins
    from mtgraph.history.results import Results
    from mtgraph.store.store import Store

    with display.planning(config.document.name):
        config, store = pins.pinned(config, work_dir, offline=False), Store(work_dir)
        for note in config.notes:
            print(note, file=sys.stderr)
        if config.sections.previous_group_ids:
            problem = "only Taskcluster can reuse its groups; here, that is what --reuse does"
            warning = config.document.describe(["previous-group-ids"], problem)
            print(f"warning: {warning}", file=sys.stderr)
        tasks = tasks_of(config, store, reuse, keep)
        here = machine.for_config(config) if on == Venue.LOCAL else None
        forecasts.warn_before(config, tasks, store, here)
    with display.watching(tasks) as observer:
        if on == Venue.SLURM:
            outcomes = run_on_slurm(config, tasks, store, observer, detach)
        else:
            outcomes = execution.run_locally(config, tasks, store, observer)

    if as_json:
        print_json({"tasks": [outcome.to_json() for outcome in outcomes]})
    if any(outcome.state == "pending" for outcome in outcomes):
        raise typer.Exit(0 if detach else INTERRUPTED)
    results = Results.by_direction(outcomes, config.values)
    tables.print_results(outcomes, results, sys.stderr if as_json else sys.stdout)
    if any(outcome.was_interrupted for outcome in outcomes):
        raise typer.Exit(INTERRUPTED)
    if any(outcome.state == "failed" for outcome in outcomes):
        raise typer.Exit(1)
    if any(own.passed is False for own in results.values()):
        raise typer.Exit(GateError.exit_status)
    if config.sections.experiment.name == _QUICK_START and all(r.report for r in results.values()):
        tables.print_next_steps(sys.stderr if as_json else sys.stdout)
