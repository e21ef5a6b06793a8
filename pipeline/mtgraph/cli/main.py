"""The `mtgraph` command. Commands import what they need late, so that each starts quickly."""

import atexit
import gc
import sys
from importlib import metadata
from typing import Annotated

import typer

from mtgraph import terminal
from mtgraph.cli import (
    cache,
    configs,
    dropped,
    history,
    models,
    plans,
    rehearsing,
    running,
    scores,
    serve,
    slurm,
    step,
    taskcluster,
    translate,
)
from mtgraph.errors import MtgraphError

_YOUNG_COLLECTIONS_PER_FULL_ONE = 200

app = typer.Typer(
    help="Continuous integration for translation models.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    configs.init,
    configs.check,
    configs.schema,
    plans.plan,
    plans.why,
    rehearsing.rehearse,
    running.run,
    slurm.cancel,
    taskcluster.submit,
    taskcluster.deployment,
    history.runs,
    dropped.dropped,
    translate.translate,
    serve.serve,
    models.export,
    scores.score,
    scores.compare,
    running.publish,
    step.step,
    slurm.job,
    taskcluster.task,
):
    app.command()(command)

_cache = typer.Typer(help="Look into the store, check it, or thin it out.", no_args_is_help=True)
for subcommand in (cache.ls, cache.verify, cache.gc):
    _cache.command()(subcommand)
app.add_typer(_cache, name="cache")


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"mtgraph {metadata.version('mtgraph')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def _reduce_garbage_collection() -> None:
    """torch and Lightning load half a million objects that live to the end. Searching them for
    cycles while they load, and again at exit, would take a quarter of the start-up time."""
    youngest, young, _ = gc.get_threshold()
    gc.set_threshold(youngest, young, _YOUNG_COLLECTIONS_PER_FULL_ONE)
    atexit.register(gc.freeze)


def main() -> None:
    _reduce_garbage_collection()
    terminal.escape_output()
    try:
        app(prog_name="mtgraph")
    except MtgraphError as error:
        print(f"error: {error}".replace("\n", "\nerror: "), file=sys.stderr)
        sys.exit(error.exit_status)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        sys.exit(f"error: {where}{error.strerror or error}")
