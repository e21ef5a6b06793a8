"""`mtgraph task` fetches a task's inputs on a Taskcluster worker, runs its step, and uploads."""

import json
import os
import sys
import tempfile
import time
from pathlib import Path

import msgspec

from mtgraph import digest, events
from mtgraph.config.settings.gate import VERDICT
from mtgraph.errors import GateError, MtgraphError, TransientError, UsageError
from mtgraph.executors import machine, process
from mtgraph.executors.machine import Hardware
from mtgraph.executors.taskcluster import ancestry, artifacts, client, transport
from mtgraph.executors.taskcluster.checkpoints import CheckpointSync, Schedule
from mtgraph.executors.trackers import Trackers
from mtgraph.history import record, results
from mtgraph.plan.spec import Step
from mtgraph.steps.job import RUN_RECORD
from mtgraph.store import manifest, packing
from mtgraph.store.manifest import Provenance

_ARTIFACTS = "public/build"
_RESCUED_FOLDER = "model"  # where a failed training leaves its best model, in its checkpoint folder
_RESCUED_ARTIFACT = f"{_ARTIFACTS}/rescued-model{packing.SUFFIX}"


class _TaskSpec(msgspec.Struct, rename="kebab"):
    """What the decision task wrote in this task's `extra.mtgraph`."""

    step: str
    parents: dict[str, str]  # task ids by label
    digest: str
    experiment: str
    cores: int | None
    gpus: int
    uploads: artifacts.UploadLimits
    tracking: dict[str, str] = {}
    secrets: list[str] = []  # each holds environment variables
    optional_secrets: list[str] = []  # likewise, if they exist
    checkpoints: Schedule | None = msgspec.field(default=None, name="relay")
    previous: str | None = None  # the task before this one in its chain
    is_last: bool = True
    enforces_gate: bool = False
    config: str | None = None  # for the run record, with the revision
    revision: str | None = None


def run_task(outputs: Path) -> None:
    """Runs the task that TASK_ID names. It succeeds only if all its outputs are uploaded.

    The step writes straight into `outputs`, so the worker uploads what a failed step leaves there.
    """
    if not (task_id := os.environ.get("TASK_ID")):
        raise UsageError("this command runs inside a Taskcluster task, where TASK_ID is set")
    outputs.mkdir(parents=True, exist_ok=True)
    with client.calling("read this task's definition and secrets"):
        definition = client.service("Queue").task(task_id)
        spec = msgspec.convert(definition["extra"]["mtgraph"], _TaskSpec)
        for name in spec.secrets:
            os.environ.update(client.service("Secrets").get(name)["secret"])
    for name in spec.optional_secrets:
        try:
            with client.calling("read this task's secrets"):
                os.environ.update(client.service("Secrets").get(name)["secret"])
        except client.NotFoundError:
            print(f"there is no secret {name}, so the step runs without", file=sys.stderr)
    step = msgspec.json.decode(spec.step, type=Step)
    run = int(os.environ["RUN_ID"])
    uploader = artifacts.Uploader(task_id, run, definition["expires"], spec.uploads)

    # A scratch file that cannot be removed, as on NFS, must not cost the task its results.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        work, started = Path(temporary), time.monotonic()
        if spec.previous and _copy_finished_outputs(spec.previous, work, outputs):
            _upload_outputs(outputs, uploader)
            return
        folders = process.Folders(work, outputs, work / "checkpoint")
        schedule = spec.checkpoints
        sync = CheckpointSync(schedule, uploader, folders.checkpoint) if schedule else None
        parents = _fetch_inputs(step, spec, folders, definition["taskGroupId"])
        status = _run_step(step, spec, folders, sync)
        if sync and step.endpoint:  # Its replies were paid for, and the upload below may fail too.
            sync.upload_changes()
        # A step can also end by itself while its last checkpoint is on its way.
        if sync and sync.has_stopped and status < 0:
            if spec.is_last:
                raise TransientError("the time is up; the next run goes on from the checkpoint")
            print("the time is up; the next task goes on from the checkpoint", file=sys.stderr)
            return
        if status:
            failure = TransientError if status == TransientError.exit_status else MtgraphError
            rescued = _upload_rescued_model(folders, uploader)
            raise failure(f"the step failed: {process.describe_status(status)}{rescued}")

    provenance = Provenance.of(step, digest.code_of(step.entry_points), parents)
    reported = events.EventReader(outputs / events.FILE_NAME).read_new()
    made = manifest.describe(outputs, provenance, reported, time.monotonic() - started)
    transport.pack_folders(outputs)
    made.write(outputs / manifest.FILE_NAME)
    fails_gate = spec.enforces_gate and results.fails_gate(outputs)
    _upload_outputs(outputs, uploader)
    if fails_gate:
        # A failed task is not indexed, so the same model fails the check again next time.
        raise GateError(f"the model failed the gate; see {VERDICT}")


def _upload_outputs(outputs: Path, uploader: artifacts.Uploader) -> None:
    """Each file is removed once it is stored, or the worker would upload it a second time."""
    for path in sorted(outputs.iterdir(), key=lambda path: (path.name == manifest.FILE_NAME, path)):
        uploader.upload(path, f"{_ARTIFACTS}/{path.name}")
        path.unlink()


def _upload_rescued_model(folders: process.Folders, uploader: artifacts.Uploader) -> str:
    """Returns what to add to the error of a failed step, if that has left a model."""
    if not (model := folders.checkpoint / _RESCUED_FOLDER).is_dir():
        return ""
    packed = folders.outputs / Path(_RESCUED_ARTIFACT).name
    packing.pack(model, model.name, packed)
    try:
        uploader.upload(packed, _RESCUED_ARTIFACT)
    except MtgraphError as error:  # a retry of the task would only train until the same failure
        return f". The best model so far is left for the worker to upload, after this: {error}"
    address = uploader.address(_RESCUED_ARTIFACT, packed.stat().st_size)
    packed.unlink()
    return f". The worker's folders do not last, so the best model so far is kept: {address}"


def _run_step(
    step: Step, spec: _TaskSpec, folders: process.Folders, sync: CheckpointSync | None
) -> int:
    # The GPUs are not looked for: if they are missing, the step is to fail.
    cores = min(machine.cores(), spec.cores or sys.maxsize)
    hardware = Hardware(cores, tuple(map(str, range(spec.gpus))))
    tracking = dict(spec.tracking)
    if "tensorboard" in tracking:
        tracking["tensorboard"] = str(folders.outputs / "tensorboard")
    trackers = Trackers(tracking, spec.experiment, folders.work)
    reader = events.EventReader(folders.outputs / events.FILE_NAME)

    def track() -> None:
        for event in reader.read_new():
            trackers.report(step.kind, spec.digest, event)

    def keep_going() -> bool:
        track()
        return not sync or sync.keep_going()

    if sync:
        sync.restore()
    status = process.run(step, folders, hardware, log=sys.stderr.fileno(), keep_going=keep_going)
    track()
    trackers.finish(step.kind)
    return status


def _copy_finished_outputs(previous: str, work: Path, outputs: Path) -> bool:
    """Copy the outputs of the chain's previous task, and return whether it had any."""
    try:
        finished = _outputs_of("the previous task", previous, work / "previous")
    except client.NotFoundError:
        return False
    finished.copy_to(outputs)
    return True


def _outputs_of(label: str, task_id: str, folder: Path) -> transport.TaskOutputs:
    def download(name: str, path: Path) -> None:
        artifacts.download(task_id, f"{_ARTIFACTS}/{name}", path)

    return transport.TaskOutputs(label, download, folder)


def _fetch_inputs(
    step: Step, spec: _TaskSpec, folders: process.Folders, group: str
) -> dict[str, manifest.Manifest]:
    parents = {
        label: _outputs_of(label, id_, folders.work / "from" / label)
        for label, id_ in spec.parents.items()
    }
    sources = {name: parents[i.task].fetch(i.path) for name, i in step.inputs.items()}
    sources |= {name: Path(file.path).absolute() for name, file in step.files.items()}
    if step.reads_run_record:
        sources[RUN_RECORD] = folders.work / RUN_RECORD
        heading = record.heading(spec.experiment, json.loads(spec.config or "{}"))
        tasks = ancestry.tasks_before(spec.parents, group)
        where = {"task-group": group, "revision": spec.revision}
        sources[RUN_RECORD].write_text(json.dumps(heading | where | {"tasks": tasks}))
    folders.link_inputs(sources)
    return {label: parent.manifest for label, parent in parents.items()}
