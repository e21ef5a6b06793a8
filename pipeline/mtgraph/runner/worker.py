"""`mtgraph task`: one task on a Taskcluster worker. Fetch, run the step, pack."""

import functools
import json
import os
import sys
import tempfile
import time
from pathlib import Path

import msgspec

from mtgraph import digest, events
from mtgraph.config.spec import Step
from mtgraph.errors import MtgraphError, TransientError, UsageError
from mtgraph.runner import deployment, machine, manifest, process, transport
from mtgraph.runner.machine import Hardware
from mtgraph.runner.manifest import Provenance
from mtgraph.steps.job import RUN_RECORD

_ARTIFACTS = "public/build"


class _Order(msgspec.Struct):
    """The task's `extra.mtgraph`."""

    step: str
    parents: dict[str, str]  # task ids by label
    experiment: str
    cores: int | None
    gpus: int


def run_task(outputs: Path) -> None:
    """The step writes straight into `outputs`, so what a failed one leaves is uploaded too."""
    if not (task_id := os.environ.get("TASK_ID")):
        raise UsageError("this command runs inside a Taskcluster task, where TASK_ID is set")
    outputs.mkdir(parents=True, exist_ok=True)
    with deployment.calling("read this task's definition"):
        order = msgspec.convert(
            deployment.client("Queue").task(task_id)["extra"]["mtgraph"], _Order
        )
    step = msgspec.json.decode(order.step, type=Step)
    # The GPUs are not looked for: if they are missing, the step is to fail.
    cores = min(machine.cores(), order.cores or sys.maxsize)
    hardware = Hardware(cores, tuple(map(str, range(order.gpus))))

    with tempfile.TemporaryDirectory() as temporary:
        work, started = Path(temporary), time.monotonic()
        folders = process.Folders(work, outputs, work / "checkpoint")
        parents = _fetch_inputs(step, order, folders)
        status = process.run(
            step, folders, hardware, log=sys.stderr.fileno(), keep_going=lambda: True
        )
    if status:
        failure = TransientError if status == TransientError.exit_status else MtgraphError
        raise failure(f"the step failed: {process.describe_status(status)}")

    provenance = Provenance.of(step, digest.code_of(step.entry_points), parents)
    reported = events.EventReader(outputs / events.FILE_NAME).read_new()
    made = manifest.describe(outputs, provenance, reported, time.monotonic() - started)
    transport.pack_folders(outputs)
    made.write(outputs / manifest.FILE_NAME)


def _fetch_inputs(
    step: Step, order: _Order, folders: process.Folders
) -> dict[str, manifest.Manifest]:
    def download(task_id: str, name: str, path: Path) -> None:
        deployment.download(task_id, f"{_ARTIFACTS}/{name}", path)

    parents = {
        label: transport.Parent(
            label, functools.partial(download, id_), folders.work / "from" / label
        )
        for label, id_ in order.parents.items()
    }
    sources = {name: parents[i.task].fetch(i.path) for name, i in step.inputs.items()}
    sources |= {name: Path(file.path).absolute() for name, file in step.files.items()}
    if step.reads_run_record:
        sources[RUN_RECORD] = folders.work / RUN_RECORD
        sources[RUN_RECORD].write_text(json.dumps({"experiment": order.experiment}))
    folders.link_inputs(sources)
    return {label: parent.manifest for label, parent in parents.items()}
