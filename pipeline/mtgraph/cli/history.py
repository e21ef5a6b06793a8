"""The command `runs`."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mtgraph.cli.options import DEFAULT_WORK_DIR, AsJson, WorkDir, print_json
from mtgraph.config.measures import HEADLINE, METRICS
from mtgraph.errors import UsageError
from mtgraph.suggest import unknown

if TYPE_CHECKING:
    from mtgraph.history.runs import Direction, Run

_MOST_DIFFERENCES_SHOWN = 5
_WIDEST_DIFFERENCE = 60


def runs(
    name: Annotated[
        str | None, typer.Argument(metavar="[RUN]", help="Show this one's report and model.")
    ] = None,
    sort: Annotated[
        str | None, typer.Option(metavar="METRIC", help="Rank them by it, the best first.")
    ] = None,
    pin: Annotated[bool, typer.Option("--pin", help="Keep RUN's models from `cache gc`.")] = False,
    unpin: Annotated[bool, typer.Option("--unpin", help="Undo --pin.")] = False,
    delete: Annotated[
        bool, typer.Option("--delete", help="Remove RUN, and the results that no other run has.")
    ] = False,
    work_dir: WorkDir = DEFAULT_WORK_DIR,
    as_json: AsJson = False,
) -> None:
    """List past runs with their scores. `compare` and `--reuse` take these names."""
    from mtgraph.cli import tables
    from mtgraph.history import differences, keeping, ranking, runs
    from mtgraph.store import leases
    from mtgraph.store.store import Store

    if pin + unpin + delete > 1:
        raise UsageError("give only one of --pin, --unpin and --delete")
    if (pin or unpin or delete) and not name:
        raise UsageError("say which run, as in `mtgraph runs latest --pin`")
    if sort and (sort := sort.lower()) not in METRICS:
        raise UsageError(f"--sort: {unknown('metric', sort, METRICS)}")

    chosen = [runs.find(work_dir, name)] if name else runs.listed(work_dir)
    running = {lease.run for lease in leases.live(Store(work_dir))}
    if pin or unpin:
        (keeping.pin if pin else keeping.unpin)(chosen[0])
    differing = dict(zip(chosen, differences.among(chosen), strict=True))
    about = {
        run: run.to_json(run.name in running) | {"differences": own.settings | own.data}
        for run, own in differing.items()
    }
    directions = [direction for run in chosen for direction in run.directions]
    rankings = ranking.ranked(directions, sort) if sort else [ranking.Ranking(None, directions)]
    report = _delete(chosen[0]) if delete else _of_pin(chosen[0]) if pin or unpin else None

    if as_json:
        order = dict.fromkeys(direction.run for one in rankings for direction in one.directions)
        print_json({"runs": [about[run] for run in order]})
    elif report or not chosen:
        print(report or f"{work_dir} has no runs")
    else:
        unusual = dict(zip(chosen, differences.unusual(list(differing.values())), strict=True))
        for number, (test_set, ranked) in enumerate(rankings):
            if sort:
                title = METRICS[sort].title
                heading = f"By {title} on {test_set}:" if test_set else f"Without {title}:"
                print(f"\n{heading}" if number else heading)
            _print_runs(ranked, about, unusual, sort)
        if name:
            tables.print_yields({each.pair: each.results for each in directions}, sys.stdout)


def _of_pin(run: "Run") -> str:
    if not run.is_pinned:
        return f"The run {run.name} is not pinned"
    is_lost = any(direction.best_model and not direction.best_entry for direction in run.directions)
    lost = ", but its best model has already been removed from the store" if is_lost else ""
    return f"Pinned the run {run.name}{lost}"


def _delete(run: "Run") -> str:
    from mtgraph.cli.cache import counted_entries
    from mtgraph.history import keeping

    removed = keeping.delete(run).removed
    return f"Deleted the run {run.name}, and {counted_entries(removed)} that no other run had"


def _print_runs(
    directions: Sequence["Direction"],
    about: Mapping["Run", dict[str, Any]],
    unusual: Mapping["Run", list[str]],
    sort: str | None,
) -> None:
    """Print one table. A run takes a line for each test set or difference."""
    from mtgraph.cli import tables

    metrics = dict.fromkeys([*HEADLINE, *filter(None, [sort])])
    rows = [
        row
        for direction in directions
        for row in _rows(direction, about[direction.run], unusual[direction.run], list(metrics))
    ]
    texts, numbers = (
        [title for title in titles if any(row.get(title) for row in rows)]
        for titles in (
            [
                "run",
                "started",
                "experiment",
                "pair",
                "state",
                "differs in",
                "best model",
                "test set",
            ],
            [*(METRICS[metric].title for metric in metrics), "time", "GPU time"],
        )
    )
    tables.print_table(texts, numbers, ([row.get(t, "") for t in texts + numbers] for row in rows))


def _rows(
    direction: "Direction", about: dict[str, Any], differences: list[str], metrics: list[str]
) -> Iterator[dict[str, str]]:
    from mtgraph.cli.tables import duration
    from mtgraph.config import swept_values
    from mtgraph.text.wording import set_name

    run, cost = direction.run, about["cost"]
    model = direction.best_model or ""
    if model and not direction.best_entry:
        model += ", removed"
    heading = {
        "run": run.name,
        "started": f"{run.started.astimezone():%Y-%m-%d %H:%M}",
        "experiment": run.experiment,
        "pair": direction.pair,
        "state": f"{about['state']}, pinned" if run.is_pinned else about["state"],
        "best model": model,
        "time": duration(cost["task-seconds"]),
        "GPU time": duration(cost["gpu-seconds"]) if cost["gpu-seconds"] else "",
    }
    scores = [
        {"test set": set_name(row["dataset"], row["dataset-id"])}
        | {METRICS[name].title: METRICS[name].shown(row[name]) for name in metrics if name in row}
        for row in direction.scores.values()
    ]
    settings = [{"differs in": text} for text in _abridged(differences)]
    swept = [swept_values.described({key: value}) for key, value in direction.best_variant.items()]
    variant = [{"best model": f"  {text}"} for text in _abridged(swept)]
    for parts in zip_longest([heading, *variant], scores, settings):
        yield {title: cell for part in parts if part for title, cell in part.items()}


def _abridged(texts: list[str]) -> list[str]:
    if len(texts) > _MOST_DIFFERENCES_SHOWN:
        shown = _MOST_DIFFERENCES_SHOWN - 1
        texts = [*texts[:shown], f"and {len(texts) - shown} more"]
    half = _WIDEST_DIFFERENCE // 2
    return [t if len(t) <= _WIDEST_DIFFERENCE else f"{t[:half]}…{t[1 - half :]}" for t in texts]
