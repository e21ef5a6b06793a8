"""One task from key to commit: look it up, lock it, check its code, run its step, store it."""

import shutil
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from mtgraph import digest, events
from mtgraph.config import checksums
from mtgraph.errors import MtgraphError
from mtgraph.events import Event, EventReader
from mtgraph.runner import manifest, process, store
from mtgraph.runner.graph import Task
from mtgraph.runner.machine import Hardware
from mtgraph.runner.manifest import Provenance
from mtgraph.runner.outcome import Outcome
from mtgraph.runner.store import Entry, Store
from mtgraph.steps.job import RUN_RECORD

_SECONDS_BETWEEN_LOCK_TRIES = 0.2
_SECONDS_TO_IMPORT = 60
_WAITING = {"event": "progress", "activity": "waiting for another run", "done": 0, "total": None}


@dataclass(frozen=True)
class Attempt:
    task: Task
    parents: Mapping[str, Entry]
    store: Store
    hardware: Hardware
    log: Path
    run_record: Path
    stop: threading.Event
    on_event: Callable[[Event], None]

    def execute(self) -> Outcome:
        try:
            return self._find_or_build()
        except (MtgraphError, OSError) as error:
            if self.stop.is_set():
                return self._interrupted()
            log = self.log if self.log.exists() else None
            return Outcome(self.task, "failed", reason=str(error), log=log)

    def _find_or_build(self) -> Outcome:
        key = store.key_of(self.task.step, self.parents)
        while not self.stop.is_set():
            with self.store.try_lock(key) as lock:
                if entry := self.store.find(self.task.step, key):
                    return Outcome(self.task, "cached", entry)
                if lock is not None:
                    try:
                        return Outcome(self.task, "done", self._build(key, lock))
                    finally:
                        store.remove(self.store.running(key))
            self.on_event(_WAITING)
            self.stop.wait(_SECONDS_BETWEEN_LOCK_TRIES)
        return self._interrupted()

    def _interrupted(self) -> Outcome:
        return Outcome(self.task, "skipped", reason="interrupted")

    def _build(self, key: str, lock: int) -> Entry:
        step, started = self.task.step, time.monotonic()
        code = self._unchanged_code()
        running = self.store.running(key)
        store.remove(running)
        made = running / "entry"
        folders = process.Folders(running, made / store.OUTPUT, self.store.checkpoint(key))
        folders.link_inputs(self._sources())
        self._run_step(folders, lock)
        for file in step.files.values():
            if checksums.of_input(Path(file.path)) != file.sha256:
                raise MtgraphError(f"{file.path} has changed since this run began; run again")

        shutil.copyfile(self.log, made / store.LOG)
        provenance = Provenance.of(step, code, {k: v.manifest for k, v in self.parents.items()})
        reported = EventReader(folders.outputs / events.FILE_NAME).read_new()
        record = manifest.describe(
            folders.outputs, provenance, reported, time.monotonic() - started
        )
        return self.store.commit(key, made, record)

    def _unchanged_code(self) -> digest.Code:
        code = digest.code_of(self.task.step.entry_points)
        if code.digest != self.task.step.code:
            raise MtgraphError("its code has changed since this run began; run again")
        return code

    def _sources(self) -> dict[str, Path]:
        step = self.task.step
        sources = store.sources_of(step, self.parents)
        return sources | ({RUN_RECORD: self.run_record} if step.reads_run_record else {})

    def _run_step(self, folders: process.Folders, lock: int) -> None:
        reader = EventReader(folders.outputs / events.FILE_NAME)
        # Once more when the step has imported its code. A later edit must not cost its result.
        check_code_at = [time.monotonic() + _SECONDS_TO_IMPORT]

        def keep_going() -> bool:
            if check_code_at and time.monotonic() > check_code_at[0]:
                check_code_at.clear()
                self._unchanged_code()
            for event in reader.read_new():
                self.on_event(event)
            return not self.stop.is_set()

        with self.log.open("wb") as log:
            status = process.run(
                self.task.step,
                folders,
                self.hardware,
                log=log.fileno(),
                keep_going=keep_going,
                inherit=[lock],
            )
        keep_going()  # the last events
        if check_code_at:
            self._unchanged_code()
        if status:
            if folders.checkpoint.is_dir() and not any(folders.checkpoint.iterdir()):
                folders.checkpoint.rmdir()
            raise MtgraphError(process.describe_status(status))
