"""`mtgraph step NAME`: the entry point of every task, wherever it runs."""

import os
import signal
import tempfile
import threading
from importlib import import_module
from pathlib import Path
from typing import Any

import msgspec

from mtgraph import events
from mtgraph.config import spec
from mtgraph.errors import MtgraphError, UsageError
from mtgraph.steps.job import Job


class Binding(msgspec.Struct):
    """All that a step is told of the config."""

    settings: dict[str, Any]
    uses: dict[str, str] = {}


def run_step(
    name: str, binding: Path, inputs: Path, outputs: Path, checkpoint: Path, threads: int, gpus: int
) -> None:
    try:
        bound = msgspec.json.decode(binding.read_bytes(), type=Binding)
        settings_type = import_module(spec.settings_module(name)).Settings
        settings = msgspec.convert(bound.settings, settings_type)
    except msgspec.DecodeError as error:
        raise UsageError(f"{binding}: {error}") from None

    for folder in (outputs, checkpoint):
        folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        log = events.Events(outputs / events.FILE_NAME)
        job = Job(inputs, outputs, checkpoint, Path(scratch), threads, gpus, bound.uses, log)
        try:
            import_module(spec.step_module(name)).run(settings, job)
        except SystemExit as stop:  # Lightning answers SIGTERM with exit status 0
            raise MtgraphError(f"the step was stopped before its end: {stop!r}") from None


def die_with_parent(lifeline: int) -> None:
    """Kill this process group once the pipe `lifeline` closes: its other end has died."""

    def watch() -> None:
        os.read(lifeline, 1)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()
