"""Prints a plan, and what a run has come to."""

import shlex
import shutil
import sys
from collections import Counter, deque
from pathlib import Path
from typing import TextIO

from rich.console import Console
from rich.table import Table
from rich.text import Text

from mtgraph.config.measures import METRICS
from mtgraph.runner.outcome import Outcome
from mtgraph.runner.results import Results

STATE_STYLES = {
    "cached": "blue",
    "done": "green",
    "failed": "bold red",
    "pending": "yellow",
    "skipped": "dim",
    "warning": "bold yellow",
}
_LOG_LINES_SHOWN = 15


def duration(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


def print_plan(outcomes: list[Outcome]) -> None:
    console = _console(sys.stdout)
    for outcome in outcomes:
        state = (f"{outcome.state:<8}", STATE_STYLES[outcome.state])
        console.print(
            Text.assemble(state, (outcome.task.digest[:10], "dim"), "  ", outcome.task.label)
        )
    console.print(f"\n{_tally(outcomes)}")


def print_results(outcomes: list[Outcome], file: TextIO) -> None:
    for outcome in outcomes:
        if outcome.state == "failed":
            _print_failure(outcome)

    console, results = _console(file), Results.of_outcomes(outcomes)
    console.print(f"\n{_tally(outcomes)}")
    if results.scores:
        console.print()
        console.print(_score_table(results), soft_wrap=False)
    if results.gate:
        _print_verdict(console, results.gate)
    if results.report:
        console.print(f"\nReport: {_shown(results.report)}")
    if results.best_model:
        name, folder = results.best_model
        console.print(f"\nTranslate with {name}, the best model on validation:")
        console.print(f"  echo 'Your text.' | {_command()} translate {_shown(folder)}")
    elif all(outcome.entry for outcome in outcomes):
        console.print()
        for last in outcomes:
            if last.entry and last.task.kind == outcomes[-1].task.kind:
                console.print(f"{last.task.label}: {_shown(last.entry.output)}")


def _print_failure(outcome: Outcome) -> None:
    console = _console(sys.stderr)
    console.print(f"\n{outcome.task.label} failed: {outcome.reason}", style="bold red")
    if outcome.log:
        with outcome.log.open(encoding="utf-8", errors="replace") as log:
            for line in deque(log, _LOG_LINES_SHOWN):
                console.print(f"  {line.rstrip()}")
        console.print(f"The whole log: {_shown(outcome.log)}")


def _print_verdict(console: Console, path: Path) -> None:
    import msgspec

    from mtgraph.metrics.gate import Verdict

    verdict = msgspec.json.decode(path.read_bytes(), type=Verdict)
    word, style = ("passed", "done") if verdict.passed else ("failed", "failed")
    alone = "" if verdict.has_baseline else ", with no baseline to compare it with"
    console.print(f"\n{verdict.model} {word} the gate{alone}", style=STATE_STYLES[style])
    for check in verdict.failures:
        console.print(f"  {check.dataset}: {check.finding}")


def _score_table(results: Results) -> Table:
    table = Table(box=None, pad_edge=False)
    for title in ("model", "test set"):
        table.add_column(title, overflow="fold")
    shown = [name for name in ("bleu", "chrf", "comet") if name in results.scores[0]]
    for name in shown:
        table.add_column(METRICS[name].title, justify="right")
    for row in results.scores:
        scores = (METRICS[name].shown(row[name]["score"]) for name in shown)
        table.add_row(row["model"], row["dataset"], *scores)
    return table


def _console(file: TextIO) -> Console:
    """Users' text stays text: `[LANG]` is no markup."""
    return Console(file=file, markup=False, emoji=False, highlight=False, soft_wrap=True)


def _tally(outcomes: list[Outcome]) -> str:
    counts = Counter(outcome.state for outcome in outcomes)
    states = ", ".join(f"{count} {state}" for state, count in sorted(counts.items()))
    return f"{len(outcomes)} task{'s' * (len(outcomes) != 1)}: {states}"


def _shown(path: Path) -> str:
    here = Path.cwd()
    return shlex.quote(str(path.relative_to(here) if path.is_relative_to(here) else path))


def _command() -> str:
    """What starts this mtgraph from the user's shell, where its environment may not be active."""
    script = Path(sys.executable).with_name("mtgraph")
    if shutil.which("mtgraph") == str(script):
        return "mtgraph"
    return _shown(script) if script.exists() else f"{_shown(Path(sys.executable))} -m mtgraph"
