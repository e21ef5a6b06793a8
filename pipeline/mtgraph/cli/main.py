"""The `mtgraph` command. Commands import what they need late, so that each starts quickly."""

import sys

import typer

from mtgraph.cli import cluster, configs, graphs, models, scores, step
from mtgraph.errors import MtgraphError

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
    graphs.plan,
    graphs.run,
    cluster.submit,
    models.translate,
    models.export,
    scores.score,
    scores.compare,
    graphs.publish,
    step.step,
    cluster.task,
):
    app.command()(command)


def main() -> None:
    try:
        app(prog_name="mtgraph")
    except MtgraphError as error:
        print(f"error: {error}".replace("\n", "\nerror: "), file=sys.stderr)
        sys.exit(error.exit_status)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        sys.exit(f"error: {where}{error.strerror or error}")
