"""The commands `cancel` and `job`."""

from pathlib import Path
from typing import Annotated

import typer

from mtgraph.cli.options import DEFAULT_WORK_DIR, WorkDir
from mtgraph.errors import UsageError


def cancel(
    run: Annotated[
        str | None, typer.Argument(metavar="[RUN]", help="Default: the only run under way.")
    ] = None,
    work_dir: WorkDir = DEFAULT_WORK_DIR,
) -> None:
    """Cancel the Slurm jobs of a run or a rehearsal. Its checkpoints stay."""
    from mtgraph.executors import rehearsals
    from mtgraph.executors.slurm import submission
    from mtgraph.store.store import Store

    real = Store(work_dir)
    stores = {
        name: own
        for own in (real, *rehearsals.remaining_stores(real))
        for name in submission.active(own)
    }
    names = sorted(stores)
    if run:
        names = names[-1:] if run == "latest" else [name for name in names if run in name]
    if len(names) > 1:
        raise UsageError(f"say which run: {' or '.join(names)}")
    if count := sum(submission.cancel(stores[name], name) for name in names):
        jobs = "1 job" if count == 1 else f"{count} jobs"
        print(f"Cancelled {jobs} of the run {names[0]}")
    else:
        print(f"{run or work_dir} has no jobs on Slurm")


def job(
    run: Annotated[Path, typer.Argument(help="The run's folder.")],
    label: Annotated[str, typer.Argument(help="The task's label.")],
) -> None:
    """Run one task of a run on Slurm. This is what its jobs call."""
    from mtgraph.executors.slurm.job import run_job

    run_job(run, label)
