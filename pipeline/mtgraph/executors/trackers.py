"""Passes the tasks' metrics on to TensorBoard and to Weights & Biases.

This happens outside the steps, so that tracking is no part of any digest.
"""

import contextlib
import importlib.util
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from mtgraph import extras
from mtgraph.config.locations import located
from mtgraph.config.validated import Config
from mtgraph.errors import UsageError
from mtgraph.events import Event

Log = Callable[[int, Mapping[str, float]], None]


def settings_of(config: Config) -> dict[str, str]:
    settings = dict(config.values["tracking"])
    if folder := settings.get("tensorboard"):
        settings["tensorboard"] = str(located(folder, config.base))
    return settings


class Trackers:
    """`settings` is the config's `tracking` section. Each task is a run, known by its digest."""

    def __init__(self, settings: Mapping[str, str], experiment: str, folder: Path) -> None:
        for library in settings:
            if not importlib.util.find_spec(library):
                raise UsageError(extras.lacking(f"tracking.{library}", [library]))
        self._settings = settings
        self._experiment = experiment
        self._folder = folder  # for what Weights & Biases keeps on disk
        self._runs: dict[str, tuple[contextlib.ExitStack, list[Log]]] = {}

    def report(self, label: str, digest: str, event: Event) -> None:
        if event["event"] != "metrics":
            return
        is_new = label not in self._runs
        stack, logs = self._runs.setdefault(label, (contextlib.ExitStack(), []))
        for name in self._settings if is_new else ():
            with _harmless(name):
                opened = getattr(self, f"_{name}")(f"{label}-{digest[:10]}")
                logs.append(stack.enter_context(opened))
        for log in list(logs):
            logs.remove(log)  # a tracker that has failed is not tried again
            with _harmless("a tracker"):
                log(event["step"], event["values"])
                logs.append(log)

    def finish(self, label: str) -> None:
        if run := self._runs.pop(label, None):
            with _harmless("a tracker"):
                run[0].close()

    @contextlib.contextmanager
    def _tensorboard(self, name: str) -> Iterator[Log]:
        from tensorboard.summary import Writer

        writer = Writer(str(Path(self._settings["tensorboard"]) / name))

        def log(step: int, values: Mapping[str, float]) -> None:
            for tag, value in values.items():
                writer.add_scalar(tag, value, step)
            writer.flush()

        with contextlib.closing(writer):
            yield log

    @contextlib.contextmanager
    def _wandb(self, name: str) -> Iterator[Log]:
        os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
        import wandb

        entity, _, project = self._settings["wandb"].rpartition("/")
        run: Any = wandb.init(
            entity=entity or None,
            project=project,
            group=self._experiment,
            name=name,
            id=name,
            resume="allow",
            reinit="create_new",
            dir=self._folder,
            settings=wandb.Settings(silent=True, console="off", disable_git=True),
        )
        run.define_metric("*", step_metric="update")  # its own step could not go back on resuming
        with run:
            yield lambda step, values: run.log({"update": step, **values})


@contextlib.contextmanager
def _harmless(name: str) -> Iterator[None]:
    """No tracker is worth a training."""
    try:
        yield
    except Exception as error:
        print(f"warning: {name} failed, and the task goes on without it: {error}", file=sys.stderr)
