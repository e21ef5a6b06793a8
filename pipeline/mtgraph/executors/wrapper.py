"""One task from key to commit: look it up, lock it, check its code, run its step, store it."""

import functools
import shutil
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from mtgraph import digest, events
from mtgraph.errors import MtgraphError
from mtgraph.events import EventReader
from mtgraph.executors import process
from mtgraph.executors.machine import Hardware
from mtgraph.executors.observers import Observer
from mtgraph.executors.trackers import Trackers
from mtgraph.history.cost import Meter
from mtgraph.history.outcome import FETCHED, INTERRUPTED, Outcome, State, checkpoint_of
from mtgraph.history.record import RunRecord
from mtgraph.plan.graph import Task
from mtgraph.steps.job import RUN_RECORD
from mtgraph.store import full_disks, manifest, store
from mtgraph.store.inputs import AlteredError, Inputs
from mtgraph.store.manifest import Provenance
from mtgraph.store.shared_cache import SharedCache
from mtgraph.store.store import Claim, Entry, Store

_SECONDS_BETWEEN_LOCK_TRIES = 0.2
_SECONDS_TO_IMPORT = 60
_WAITING = {"event": "progress", "activity": "waiting for another run", "done": 0, "total": None}


@dataclass(frozen=True)
class RunContext:
    """What all the tasks of a run have in common."""

    store: Store
    shared: SharedCache | None
    record: RunRecord
    observer: Observer
    trackers: Trackers


@dataclass(frozen=True)
class TaskWrapper:
    task: Task
    parents: Mapping[str, Entry]
    hardware: Hardware
    context: RunContext
    stop: threading.Event

    @functools.cached_property
    def key(self) -> str:
        return store.key_of(self.task.step, self.parents)

    @property
    def checkpoint(self) -> Path:
        return self._store.checkpoint(self.key)

    @property
    def _store(self) -> Store:
        return self.context.store.holding(self.task.step)

    @property
    def _log(self) -> Path:
        return self.context.record.log(self.task.label)

    def execute(self) -> Outcome:
        try:
            with full_disks.writing("the store", self._store.work_dir):
                outcome = self._find_or_make()
        except (MtgraphError, OSError) as error:
            outcome = None
            if not self.stop.is_set():
                outcome = self._unfinished("failed", str(error))
        finally:
            self.context.trackers.finish(self.task.label)
        if outcome and outcome.entry and self.context.shared:
            self.context.shared.offer(self.task, outcome.entry)
        return outcome or self._unfinished("skipped", INTERRUPTED)

    def _unfinished(self, state: State, reason: str) -> Outcome:
        log = self._log if self._log.exists() else None
        checkpoint = checkpoint_of(self.task, self.parents, self.context.store)
        return Outcome(self.task, state, reason=reason, log=log, checkpoint=checkpoint)

    def _find_or_make(self) -> Outcome | None:
        shared = self.context.shared
        while not self.stop.is_set():
            with self._store.claim(self.key) as claim:
                if entry := self._store.find(self.task.step, self.key):
                    return Outcome(self.task, "cached", entry)
                if claim and shared and (entry := shared.fetch(self.task, claim)):
                    return Outcome(self.task, "cached", entry, FETCHED)
                if claim:
                    return Outcome(self.task, "done", self._build(claim))
            self.context.observer.reported(self.task, _WAITING)
            self.stop.wait(_SECONDS_BETWEEN_LOCK_TRIES)
        return None

    def _build(self, claim: Claim) -> Entry:
        step, started = self.task.step, time.monotonic()
        code, inputs = self._unchanged_code(), Inputs(step, self.parents)
        folders = process.Folders(claim.room, claim.draft / store.OUTPUT, self.checkpoint)
        folders.link_inputs(self._sources())
        inputs.copy_scripts(folders.inputs)
        inputs.check()
        try:
            status = self._run_step(folders, claim.lock)
        finally:
            self._check_after_step(inputs)
        if status:
            raise MtgraphError(process.describe_status(status))

        shutil.copyfile(self._log, claim.draft / store.LOG)
        provenance = Provenance.of(step, code, {k: v.manifest for k, v in self.parents.items()})
        reported = EventReader(folders.outputs / events.FILE_NAME).read_new()
        seconds = time.monotonic() - started
        return claim.commit(manifest.describe(folders.outputs, provenance, reported, seconds))

    def _check_after_step(self, inputs: Inputs) -> None:
        """A checkpoint is kept only if it holds something, and was made from the right inputs."""
        if self.checkpoint.is_dir() and not any(self.checkpoint.iterdir()):
            self.checkpoint.rmdir()
        try:
            inputs.check()
        except AlteredError:
            self._store.remove(self.checkpoint)
            raise

    def _unchanged_code(self) -> digest.Code:
        code = digest.code_of(self.task.step.entry_points)
        if code.digest != self.task.step.code:
            raise MtgraphError("its code has changed since this run began; run again")
        if code.environment() != self.task.step.environment:
            raise MtgraphError("its libraries are not those that this run began with; run again")
        return code

    def _sources(self) -> dict[str, Path]:
        step = self.task.step
        sources = store.sources_of(step, self.parents)
        return sources | ({RUN_RECORD: self.context.record.path} if step.reads_run_record else {})

    def _run_step(self, folders: process.Folders, lock: int) -> int:
        task, reader = self.task, EventReader(folders.outputs / events.FILE_NAME)
        # Once more when the step has imported its code. A later edit must not cost its result.
        check_code_at = [time.monotonic() + _SECONDS_TO_IMPORT]
        cores, gpus = self.hardware.cores, len(self.hardware.gpus)
        meter = Meter(self.context.record.folder, task.label, cores, gpus)

        def keep_going() -> bool:
            meter.write_if_due()
            if check_code_at and time.monotonic() > check_code_at[0]:
                check_code_at.clear()
                self._unchanged_code()
            for event in reader.read_new():
                self.context.observer.reported(task, event)
                self.context.trackers.report(task.label, task.digest, event)
            return not self.stop.is_set()

        with meter, full_disks.writing("its log", self._log), self._log.open("ab") as log:
            status = process.run(
                task.step,
                folders,
                self.hardware,
                log=log.fileno(),
                keep_going=keep_going,
                inherit=[lock],
            )
        keep_going()  # the last events
        if check_code_at:
            self._unchanged_code()
        return status
