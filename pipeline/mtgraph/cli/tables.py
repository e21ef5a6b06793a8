"""Prints a plan, its causes, and what a run has come to."""

import shlex
import shutil
import sys
from collections import Counter, deque
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any, TextIO

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from mtgraph.cli import verdicts
from mtgraph.config import swept_values
from mtgraph.config.measures import HEADLINE, METRICS, OWN
from mtgraph.config.settings.choose_variant import Ranking
from mtgraph.config.settings.fetch_model import CHAT_FILE
from mtgraph.history.estimates import Expected
from mtgraph.history.outcome import Outcome
from mtgraph.history.results import Results
from mtgraph.history.why import Explanation
from mtgraph.terminal import escaped, unescaped
from mtgraph.text.wording import counted, set_name
from mtgraph.training.selection import why_chosen

STATE_STYLES = {
    "cached": "blue",
    "done": "green",
    "failed": "bold red",
    "pending": "yellow",
    "skipped": "dim",
    "warning": "bold yellow",
}
_LOG_LINES_SHOWN = 15
_MOST_NAMED = 3


def duration(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


def print_plan(outcomes: list[Outcome], expected: Mapping[str, Expected]) -> None:
    console, width = _console(sys.stdout), max(len(each.task.label) for each in outcomes)
    for outcome in outcomes:
        state = (f"{outcome.state:<8}", STATE_STYLES[outcome.state])
        digest, label = (outcome.task.digest[:10], "dim"), escaped(f"  {outcome.task.label}")
        reason = escaped(f"  {outcome.reason}" if outcome.reason else "")
        if own := expected.get(outcome.task.label):
            label = label.ljust(width + 2)
            reason = f"  {duration(own.estimate.seconds):>8}{'' if own.is_current else '?'}"
        console.print(Text.assemble(state, digest, label, (reason, "dim")))
    console.print(f"\n{_tally(outcomes)}")


def print_causes(explained: list[Explanation]) -> None:
    console = _console(sys.stdout)
    width = max(len(one.outcome.task.label) for one in explained) + 2
    for one in explained:
        lines = [Text(escaped(str(cause))) for cause in one.causes]
        if one.waits_for:
            parents = "parents {} are" if len(one.waits_for) > 1 else "parent {} is"
            is_direct = set(one.roots) == set(one.waits_for)
            roots = "" if is_direct else f", because of {_some(one.roots)}"
            waiting = f"{parents.format(_some(one.waits_for))} pending{roots}"
            lines.append(Text(escaped(waiting), "dim"))
        for label, line in zip_longest([escaped(one.outcome.task.label)], lines, fillvalue=""):
            console.print(Text.assemble((label.ljust(width), "bold" if one.causes else ""), line))


def print_table(
    texts: Sequence[str],
    numbers: Sequence[str],
    rows: Iterable[Sequence[str]],
    file: TextIO | None = None,
) -> None:
    """Prints columns of text, then of numbers. No cell is folded, so that a name can be copied."""
    lines = [
        [escaped(cell).replace("\n", r"\n").replace("\t", r"\t") for cell in line]
        for line in [[*texts, *numbers], *rows]
    ]
    widths = [max(map(cell_len, column)) for column in zip_longest(*lines, fillvalue="")]
    console = _console(file or sys.stdout)
    for number, line in enumerate(lines):
        cells = []
        for column, cell in enumerate(line):
            padding = " " * (widths[column] - cell_len(cell))
            cells.append(cell + padding if column < len(texts) else padding + cell)
        console.print("  ".join(cells).rstrip(), style=None if number else "bold")


def print_results(outcomes: list[Outcome], results: dict[str, Results], file: TextIO) -> None:
    print_failures(outcomes)
    console = _console(file)
    console.print(f"\n{_tally(outcomes)}")
    print_yields(results, file, has_failed=any(outcome.state == "failed" for outcome in outcomes))
    if not any(own.best_model for own in results.values()) and all(
        outcome.entry for outcome in outcomes
    ):
        console.print()
        for last in outcomes:
            if last.entry and last.task.kind == outcomes[-1].task.kind:
                console.print(f"{last.task.label}: {_shown(last.entry.output)}")


def print_yields(by_direction: dict[str, Results], file: TextIO, has_failed: bool = False) -> None:
    for pair, results in by_direction.items():
        if len(by_direction) > 1 and (results.scores or results.best_model):
            _console(file).print(f"\nFrom {pair.replace('-', ' to ')}", style="bold")
        _print_yield(results, file, has_failed)


def _print_yield(results: Results, file: TextIO, has_failed: bool) -> None:
    console = _console(file)
    if results.ranking:
        console.print()
        _print_variants(results.ranking, file)
        console.print(f"\nThe best variant: {swept_values.described(results.best_variant)}")
    if results.scores:
        console.print()
        _print_scores(results, file)
    if results.samples and results.best_model:
        console.print(f"\nFrom the test set, as {results.best_model[0]} translates it:")
        for source, translation in results.samples:
            console.print(f"  {source}\n    {translation}")
    for text, state in verdicts.judgement(results):
        console.print(text, style=state and STATE_STYLES[state])
    if results.report:
        console.print(f"\nReport: {_shown(results.report)}")
    if results.best_model:
        name, folder = results.best_model
        if reservation := verdicts.reservation(results):
            console.print(f"\n{name} {reservation}. To see what it writes:")
        elif has_failed:
            console.print(
                f"\nThe run failed, but it got as far as {name}. To see what that writes:"
            )
        else:
            console.print(f"\nTranslate with {name}, {why_chosen(name)}:")
        server = " --endpoint URL" if (folder / CHAT_FILE).exists() else ""
        console.print(f"  echo 'Your text.' | {_command()} translate {_shown(folder)}{server}")


def print_next_steps(file: TextIO) -> None:
    steps = {
        "Train on your own files": "init --src en --trg de YOUR-FILES",
        "Translate a catalogue": "translate run:latest messages.po",
        "Try the model on a page": "serve run:latest",
    }
    console = _console(file)
    console.print("\nTry next:")
    for purpose, arguments in steps.items():
        console.print(f"  {purpose + ':':<25}{_command()} {arguments}")


def print_failures(outcomes: list[Outcome]) -> None:
    for outcome in outcomes:
        if outcome.state == "failed":
            _print_failure(outcome)


def _print_failure(outcome: Outcome) -> None:
    console = _console(sys.stderr)
    console.print(f"\n{outcome.task.label} failed: {outcome.reason}", style="bold red")
    if outcome.log:
        with outcome.log.open(encoding="utf-8", errors="replace") as log:
            for line in deque(log, _LOG_LINES_SHOWN):
                console.print(f"  {line.rstrip()}")
        console.print(f"The whole log: {_shown(outcome.log)}")


def _print_scores(results: Results, file: TextIO) -> None:
    shown = [name for name in (*HEADLINE, OWN) if any(name in row for row in results.scores)]
    of_models = results.scores_of_best_variant if results.ranking else results.scores
    names = {row.get("dataset-id"): row["dataset"] for row in of_models}
    looked_up = [
        row | {"model": "(nearest training pair)", "dataset": names[row["dataset-id"]]}
        for row in results.lookups
        # A sweep's variants may each have their own.
        if not results.ranking and row.get("dataset-id", "") in names
    ]
    rows = (
        [
            _model(row, results),
            set_name(row["dataset"], row.get("dataset-id")),
            *(METRICS[m].shown(row[m]["score"]) if m in row else "" for m in shown),
        ]
        for row in [*of_models, *looked_up]
        if row["model"] not in results.rejected
    )
    print_table(["model", "test set"], [METRICS[name].title for name in shown], rows, file)


def _model(row: dict[str, Any], results: Results) -> str:
    values = {} if results.ranking else row.get("variant")
    return f"{row['model']} ({swept_values.described(values)})" if values else str(row["model"])


def _print_variants(ranking: Ranking, file: TextIO) -> None:
    measure, rows = METRICS[ranking.metric], []
    for ranked in ranking.variants:
        rows.append(
            [*map(swept_values.shown, ranked.variant.values()), measure.shown(ranked.validation)]
        )
        if spread := ranking.over_seeds(ranked):
            rows[-1].append(" ± ".join(map(measure.shown, spread)))
    keys, numbers = list(ranking.variants[0].variant), [f"{measure.title} on validation"]
    print_table(keys, [*numbers, "over seeds"] if spread else numbers, rows, file)


def _some(labels: list[str]) -> str:
    if len(labels) > _MOST_NAMED:
        return f"{', '.join(labels[: _MOST_NAMED - 1])} and {len(labels) - _MOST_NAMED + 1} more"
    return " and ".join(filter(None, [", ".join(labels[:-1]), labels[-1]]))


class _EscapingConsole(Console):
    def render_str(self, text: str, **options: Any) -> Text:
        return super().render_str(escaped(text), **options)


def _console(file: TextIO) -> Console:
    """Users' text stays text: `[LANG]` is no markup. The maker of a `Text` has to escape it."""
    return _EscapingConsole(
        file=unescaped(file), markup=False, emoji=False, highlight=False, soft_wrap=True
    )


def _tally(outcomes: list[Outcome]) -> str:
    counts = Counter(outcome.state for outcome in outcomes)
    states = ", ".join(f"{count} {state}" for state, count in sorted(counts.items()))
    return f"{counted(len(outcomes), 'task')}: {states}"


def _shown(path: Path) -> str:
    here = Path.cwd()
    return shlex.quote(str(path.relative_to(here) if path.is_relative_to(here) else path))


def _command() -> str:
    """Returns the command that starts this mtgraph, even if its environment is not active."""
    script = Path(sys.executable).with_name("mtgraph")
    if shutil.which("mtgraph") == str(script):
        return "mtgraph"
    return _shown(script) if script.exists() else f"{_shown(Path(sys.executable))} -m mtgraph"
