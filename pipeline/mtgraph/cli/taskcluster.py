"""`submit` and `task`."""

from pathlib import Path
from typing import Annotated

import typer

from mtgraph.cli.options import Assignments, ConfigName, Target, load_config
from mtgraph.errors import UsageError


def submit(
    config: ConfigName,
    ref: Annotated[
        str | None, typer.Option(help="A pushed branch or commit. Default: main.")
    ] = None,
    pr: Annotated[int | None, typer.Option(min=1, help="The number of a pull request.")] = None,
    project: Annotated[str, typer.Option(help="The repository's name on GitHub.")] = "mtgraph",
    target: Target = None,
    assignments: Assignments = None,
) -> None:
    """Start the train action on Taskcluster, and print the address of its task group."""
    from mtgraph.runner.taskcluster.submit import submit

    if ref and pr:
        raise UsageError("give --ref or --pr, not both")
    print(submit(load_config(config, assignments, target), project, ref, pr))


def task(
    outputs: Annotated[Path, typer.Option(help="The folder that the worker uploads.")],
) -> None:
    """Run the Taskcluster task that TASK_ID names. This is what workers call."""
    from mtgraph.runner.taskcluster.worker import run_task

    run_task(outputs)
