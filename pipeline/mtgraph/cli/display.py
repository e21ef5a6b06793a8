"""Shows a run on stderr: live on a terminal, and as plain lines elsewhere."""

import contextlib
import sys
import time
from collections.abc import Iterator

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from mtgraph.cli.progress import Progress
from mtgraph.cli.tables import STATE_STYLES, duration
from mtgraph.events import Event
from mtgraph.executors.machine import Hardware
from mtgraph.executors.observers import Observer
from mtgraph.history.outcome import Outcome
from mtgraph.plan.graph import Task
from mtgraph.store import checkpoints
from mtgraph.terminal import escape_output, escaped, unescaped

_SECONDS_BETWEEN_PLAIN_LINES = 30
_MOST_WAITING_SHOWN = 8


class Display(Observer):
    """Ended tasks scroll up as lines; the others are redrawn below them on a terminal."""

    def __init__(self, tasks: list[Task], console: Console) -> None:
        self._console = console
        self._width = max(len(task.label) for task in tasks)
        self._waiting = {task.label: "" for task in tasks}  # each with what it waits for
        self._running: dict[str, Progress] = {}
        self._printed: dict[str, float] = {}  # when each running task last had a plain line
        self._spinner = Spinner("dots", style="cyan")

    def announce(self, message: str) -> None:
        self._console.print(Text(escaped(message)), soft_wrap=True)

    def queued(self, task: Task, detail: str) -> None:
        self._running.pop(task.label, None)
        self._waiting[task.label] = detail
        if not self._console.is_terminal:
            self._line("queued", task.label, detail)

    def started(self, task: Task, hardware: Hardware) -> None:
        self._waiting.pop(task.label, None)
        self._running[task.label] = Progress()
        if not self._console.is_terminal:
            gpus = "".join(f", GPU {gpu}" for gpu in hardware.gpus)
            cores = "1 core" if hardware.cores == 1 else f"{hardware.cores} cores"
            self._line("started", task.label, cores + gpus)

    def reported(self, task: Task, event: Event) -> None:
        if event["event"] in ("note", "warning"):
            self._line(event["event"], task.label, event["message"])
            return
        progress, now = self._running.setdefault(task.label, Progress()), time.monotonic()
        had_validated = progress.has_validated
        progress.update(event)
        silence = now - self._printed.setdefault(task.label, progress.started)
        is_due = silence > _SECONDS_BETWEEN_PLAIN_LINES or progress.has_validated != had_validated
        if is_due and not self._console.is_terminal:
            self._printed[task.label] = now
            parts = filter(None, [progress.activity(), progress.measurements()])
            self._line("running", task.label, "; ".join(parts))

    def finished(self, outcome: Outcome) -> None:
        label, entry = outcome.task.label, outcome.entry
        self._waiting.pop(label, None)
        self._running.pop(label, None)
        took = duration(entry.manifest.seconds) if entry and outcome.state == "done" else ""
        detail = outcome.reason or took
        if outcome.checkpoint:
            detail += f"; it will resume from {checkpoints.described(outcome.checkpoint)}"
        self._line("stopped" if outcome.was_stopped else outcome.state, label, detail)
        for message in entry.manifest.messages if entry and outcome.state == "cached" else []:
            self._line(message.level, label, message.text)

    def _line(self, state: str, label: str, detail: str) -> None:
        line = Text.assemble((f"{state:<8}", STATE_STYLES.get(state, "")))
        line.append(escaped(f"{label:<{self._width}}  {detail}"))
        line.rstrip()
        self._console.print(line, soft_wrap=True)

    def __rich__(self) -> RenderableType:
        rows: list[RenderableType] = []
        for label, progress in list(self._running.items()):
            fraction, row = progress.fraction, Table.grid(padding=(0, 1))
            bar = self._spinner if fraction is None else ProgressBar(1, fraction, width=12)
            elapsed = duration(time.monotonic() - progress.started)
            name = Text.assemble(("running ", "cyan"), escaped(label).ljust(self._width + 1))
            row.add_row(name, elapsed, bar, Text(escaped(progress.activity()), no_wrap=True))
            rows.append(row)
            if measurements := progress.measurements():
                rows.append(Text(f"{'':8}{measurements}"))
        waiting = [
            f"waiting {label:<{self._width}}  {detail}".rstrip()
            for label, detail in list(self._waiting.items())
        ]
        if len(waiting) > _MOST_WAITING_SHOWN + 1:
            waiting[_MOST_WAITING_SHOWN:] = [f"and {len(waiting) - _MOST_WAITING_SHOWN} more"]
        return Group(*rows, *(Text(escaped(line), style="dim") for line in waiting))


@contextlib.contextmanager
def planning(config_name: str) -> Iterator[None]:
    """Say what goes on before the tasks are known, since large files take long to hash."""
    console = Console(file=unescaped(sys.stderr), highlight=False)
    text = Text(escaped(f"Planning {config_name}: taking the checksums of its code and files"))
    if console.is_terminal:
        with console.status(text, spinner_style="cyan"):
            escape_output()
            yield
    else:
        console.print(text, soft_wrap=True)
        yield


@contextlib.contextmanager
def watching(tasks: list[Task]) -> Iterator[Display]:
    console = Console(file=unescaped(sys.stderr), highlight=False)
    display = Display(tasks, console)
    live = Live(display, console=console, transient=True, redirect_stdout=False)
    with live if console.is_terminal else contextlib.nullcontext():
        if console.is_terminal:
            escape_output()  # Live has replaced stderr with a stream that obeys escape codes.
        yield display
