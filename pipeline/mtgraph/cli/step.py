"""The command `step`."""

from pathlib import Path
from typing import Annotated

import typer

from mtgraph.config import stages
from mtgraph.errors import UsageError
from mtgraph.suggest import unknown


def step(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The step, or a kind that runs it.")],
    settings: Annotated[Path, typer.Option(help="JSON with its settings and chosen modules.")],
    inputs: Annotated[Path, typer.Option(help="The folder of its inputs.")],
    outputs: Annotated[Path, typer.Option(help="The folder for its outputs.")],
    checkpoint: Annotated[Path, typer.Option(help="A folder that survives a kill.")],
    threads: Annotated[int, typer.Option(min=1)] = 1,
    gpus: Annotated[int, typer.Option(min=0)] = 0,
    lifeline: Annotated[int | None, typer.Option(hidden=True)] = None,
    sockets: Annotated[Path | None, typer.Option(hidden=True)] = None,
) -> None:
    """Run one step. This is what every task calls."""
    from mtgraph.executors import entry, scratch

    if not (step_name := stages.step_of(name)):
        raise UsageError(unknown("step", name, stages.kinds()))
    if sockets:
        scratch.keep_sockets_in(sockets)
    if lifeline is not None:
        entry.die_with_parent(lifeline, sockets)
    entry.run_step(step_name, settings, inputs, outputs, checkpoint, threads, gpus)
