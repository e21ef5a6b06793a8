"""Runs `translate` over files: one after another, with progress and a summary on stderr."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from mtgraph import terminal
from mtgraph.documents import formats, plan, storage
from mtgraph.documents.base import Job, NotForModelError, Summary
from mtgraph.errors import DataError
from mtgraph.executors import signals
from mtgraph.inference.texts import TextTranslator
from mtgraph.text.wording import counted

_SECONDS_BETWEEN_PLAIN_LINES = 10


def translate_files(
    translator: TextTranslator, inputs: Sequence[Path], destination: plan.Destination
) -> None:
    """A faulty file does not stop the others, but it makes the command fail in the end."""
    notes: list[str] = []
    items = plan.items(inputs, destination, translator.src, translator.trg, notes)
    for note in notes:
        _say(f"note: {note}")
    total, done, faulty, skipped = Summary(), 0, 0, 0
    for number, item in enumerate(items, 1):
        exists = item.output and item.output.exists()
        if destination.update and exists and not formats.can_update(item.source):
            _say(f"note: {item.output} stays as it is, since --update adds only to JSON")
            skipped += 1
            continue
        label = f"{item.source} ({number} of {len(items)})" if items[1:] else str(item.source)
        try:
            summary = _translate(item, translator, destination.update, label)
        except DataError as error:
            if item.is_named and len(items) == 1:
                raise
            is_skipped = isinstance(error, NotForModelError) and not item.is_named
            _say(f"note: skipped {error}" if is_skipped else f"error: {error}")
            faulty += not is_skipped
            continue
        for warning in summary.warnings:
            _say(f"warning: {warning}")
        target = "" if item.output in (None, item.source) else f" -> {item.output}"
        _say(f"{item.source}{target}: {_described(summary)}")
        total.add(summary)
        done += 1
    if done > 1:
        _say(f"{counted(done, 'file')}: {_described(total)}")
    if faulty:
        raise DataError(f"{counted(faulty, 'file')} could not be translated")
    if not done and not skipped:
        raise DataError(f"found no file to translate from {translator.src} to {translator.trg}")


def _translate(item: plan.Item, translator: TextTranslator, update: bool, label: str) -> Summary:
    source, output, _ = item
    stamp = storage.stamp(output) if output else None
    content = storage.read(source)
    earlier = storage.read(output) if output and update and stamp else None
    with _progress(label) as progress:
        job = Job(translator, str(source), earlier, progress)
        translation = formats.format_of(source).translate(content, job)
    if output is None:
        sys.stdout.buffer.write(translation)
        sys.stdout.buffer.flush()
    elif translation != (content if output == source else earlier):
        with signals.stopping() as stop:  # so that no draft is left behind
            storage.write(output, translation, stamp)
        if stop.cause:
            sys.exit(128 + stop.cause)
    return job.summary


def _described(summary: Summary) -> str:
    text = (
        f"{summary.memory:,} from the memory, {summary.machine:,} by the model, "
        f"{summary.kept:,} left as they were"
    )
    return f"{text}, {summary.failed:,} failed" if summary.failed else text


@contextlib.contextmanager
def _progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """Show a bar on a terminal, and elsewhere a line now and then."""
    if sys.stderr.isatty():
        console = Console(file=terminal.unescaped(sys.stderr))
        name = TextColumn("{task.description}", markup=False)
        columns = name, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
        room = console.width * 2 // 3
        label = label if len(label) <= room else f"…{label[-room:]}"
        with Progress(
            *columns, console=console, transient=True, redirect_stdout=False, redirect_stderr=False
        ) as bar:
            task = bar.add_task(terminal.escaped(label), total=None)
            yield lambda done, total: bar.update(task, completed=done, total=total)
        return
    last = time.monotonic()

    def report(done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last >= _SECONDS_BETWEEN_PLAIN_LINES:
            last = time.monotonic()
            _say(f"{label}: {done:,} of {total:,} texts")

    yield report


def _say(line: str) -> None:
    print(line, file=sys.stderr)
