"""The command `runs`."""

import sys
from datetime import datetime
from typing import Annotated, Any

import typer

from mtgraph.cli.options import DEFAULT_WORK_DIR, AsJson, WorkDir, print_json
from mtgraph.config.measures import HEADLINE, METRICS


def runs(
    name: Annotated[
        str | None, typer.Argument(metavar="[RUN]", help="Show this one's report and model.")
    ] = None,
    work_dir: WorkDir = DEFAULT_WORK_DIR,
    as_json: AsJson = False,
) -> None:
    """List past runs with their scores. `compare` and `--reuse` take these names."""
    from mtgraph.cli import tables
    from mtgraph.history import runs
    from mtgraph.store import leases
    from mtgraph.store.store import Store

    running = {lease.run for lease in leases.live(Store(work_dir))}
    chosen = [runs.find(work_dir, name)] if name else runs.listed(work_dir)
    listed = [run.to_json(run.name in running) for run in chosen]
    if as_json:
        print_json({"runs": listed})
    elif listed:
        scores = [score for run in listed for score in run["scores"]]
        shown = [metric for metric in HEADLINE if any(metric in score for score in scores)]
        titles = ["run", "started", "experiment", "state", "best model", "test set"]
        rows = [row for run in listed for row in _rows(run, shown)]
        tables.print_table(titles, [METRICS[metric].title for metric in shown], rows)
        if name:
            tables.print_yield(chosen[0].results, sys.stdout)
    else:
        print(f"{work_dir} has no runs")


def _rows(run: dict[str, Any], metrics: list[str]) -> list[list[str]]:
    started = f"{datetime.fromisoformat(run['started']).astimezone():%Y-%m-%d %H:%M}"
    about = [run["name"], started, run["experiment"], run["state"], run["best-model"] or ""]
    scores = [
        [row["dataset"], *(METRICS[m].shown(row[m]) if m in row else "" for m in metrics)]
        for row in run["scores"]
        if row["model"] == run["best-model"]
    ]
    blank = [""] * len(about)
    return [(blank if number else about) + row for number, row in enumerate(scores or [[]])]
