"""Prepares one task's job for a caller who runs it in their own process, outside the store."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import msgspec

from mtgraph import events
from mtgraph.config import spec
from mtgraph.config.validated import Config
from mtgraph.errors import MtgraphError
from mtgraph.runner import graph, machine, outcome, preflight, process, store
from mtgraph.runner.local import LocalRun
from mtgraph.runner.record import RunRecord
from mtgraph.steps.job import Job


@contextlib.contextmanager
def job(config: Config, kind: str, work_dir: Path, outputs: Path) -> Iterator[tuple[Any, Job]]:
    """The settings and the job of the kind's first task, once its ancestors have run."""
    tasks, hardware, kept = (
        graph.target_tasks(config),
        machine.for_config(config),
        store.Store(work_dir),
    )
    step = next(task.step for task in tasks if task.kind == kind)
    ancestors = [task for task in tasks if task.kind != kind]
    preflight.check(outcome.plan(tasks, kept))
    run = LocalRun(ancestors, kept, hardware, RunRecord(kept.work_dir, config), observers=[])
    outcomes = run.execute()
    if run.was_interrupted:
        raise KeyboardInterrupt
    if failed := next((done for done in outcomes if done.state == "failed"), None):
        raise MtgraphError(f"{failed.task.label} failed: {failed.reason}; see {failed.log}")

    parents = {done.task.label: done.entry for done in outcomes if done.entry}
    checkpoint = outputs / f"checkpoint-{store.key_of(step, parents)}"
    checkpoint.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as work:
        folders = process.Folders(Path(work), outputs, checkpoint)
        folders.link_inputs(store.sources_of(step, parents))
        log, gpus = events.Events(outputs / events.FILE_NAME), len(hardware.gpus)
        yield (
            msgspec.convert(step.settings, import_module(spec.settings_module(kind)).Settings),
            Job(
                folders.inputs,
                outputs,
                checkpoint,
                Path(work),
                hardware.cores,
                gpus,
                step.uses,
                log,
            ),
        )
    shutil.rmtree(checkpoint, ignore_errors=True)  # another rank may have been first
