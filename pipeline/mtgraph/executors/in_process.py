"""Runs what a task depends on, for a caller who does that task's work in their own process."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import msgspec

from mtgraph import events
from mtgraph.config.reading.document import Document
from mtgraph.config.validated import Config
from mtgraph.errors import MtgraphError, UsageError
from mtgraph.executors import execution, machine, process
from mtgraph.executors.observers import Observer
from mtgraph.history import outcome, pins
from mtgraph.metrics.comet import Comet
from mtgraph.plan import graph, spec
from mtgraph.plan.load import validate
from mtgraph.steps.job import Job
from mtgraph.store import leases, store
from mtgraph.tools.tool import Tool


@contextlib.contextmanager
def job(config: Config, kind: str, work_dir: Path, outputs: Path) -> Iterator[tuple[Any, Job]]:
    """The settings and the job of the kind's first task, once its ancestors have run."""
    if config.sections.sweep:
        raise config.document.error(["sweep"], "only `mtgraph run` can run a sweep")
    tasks = graph.target_tasks(config := pins.pinned(config, work_dir, offline=False))
    if not (step := next((task.step for task in tasks if task.kind == kind), None)):
        raise UsageError(f"this config has no {kind} task")
    hardware = machine.for_config(config)
    parents = _entries(config, [task for task in tasks if task.kind != kind], work_dir)
    checkpoint = outputs / f"checkpoint-{store.key_of(step, parents)}"
    checkpoint.mkdir(parents=True, exist_ok=True)
    with (
        leases.holding(store.Store(work_dir), kind, tasks),
        # The caller may still have its files mapped, and then NFS cannot remove them.
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as work,
    ):
        folders = process.Folders(Path(work), outputs, checkpoint)
        folders.link_inputs(store.sources_of(step, parents))
        log, gpus = events.Events(outputs / events.FILE_NAME), len(hardware.gpus)
        yield (
            msgspec.convert(step.settings, import_module(spec.settings_module(step.name)).Settings),
            Job(
                folders.inputs,
                outputs,
                checkpoint,
                Path(work),
                hardware.cores,
                gpus,
                step.uses,
                log,
                step.resources.processes,
                step.resources.loader_workers,
            ),
        )
    shutil.rmtree(checkpoint, ignore_errors=True)  # another rank may have been first


@contextlib.contextmanager
def comet(model: str | None, work_dir: Path) -> Iterator[Comet]:
    """Outside any run. Its toolchain and its model come from the tasks of a config that has it."""
    written = {
        "experiment": {"src": "en", "trg": "de"},
        "datasets": {"train": ["opus_unused/1"]},
        "evaluation": {"metrics": ["comet"]} | ({"comet-model": model} if model else {}),
    }
    config = validate(Document("--comet-model", written), Path.cwd())
    tasks = graph.target_tasks(config)
    entries = _entries(
        config, [t for t in tasks if t.kind in ("toolchain", "metric-model")], work_dir
    )
    step = next(task.step for task in tasks if task.kind == "evaluate")
    inputs = {name: input_ for name, input_ in step.inputs.items() if input_.task in entries}
    with tempfile.TemporaryDirectory() as work:
        folders = process.Folders(Path(work), Path(work), Path(work))
        folders.link_inputs(store.sources_of(msgspec.structs.replace(step, inputs=inputs), entries))
        with Tool(folders.inputs / "toolchains/comet").session() as call:
            yield Comet(call, folders.inputs / "comet", "cuda" if machine.gpus() else "cpu")


def _entries(config: Config, tasks: list[graph.Task], work_dir: Path) -> dict[str, store.Entry]:
    outcomes = execution.run_locally(config, tasks, store.Store(work_dir), Observer())
    if any(done.was_interrupted for done in outcomes):
        raise KeyboardInterrupt
    if failed := next((done for done in outcomes if done.state == "failed"), None):
        raise MtgraphError(f"{failed.task.label} failed: {failed.reason}; see {failed.log}")
    return outcome.entries_of(outcomes)
