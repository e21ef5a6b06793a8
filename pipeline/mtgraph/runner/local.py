"""Executes the graph on this machine."""

import contextlib
import functools
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Protocol

from mtgraph.config.validated import Config
from mtgraph.events import Event
from mtgraph.runner import scheduler
from mtgraph.runner.graph import Task
from mtgraph.runner.machine import Hardware
from mtgraph.runner.outcome import Outcome
from mtgraph.runner.record import RunRecord
from mtgraph.runner.results import fails_gate
from mtgraph.runner.store import Entry, Store, key_of
from mtgraph.runner.trackers import Trackers
from mtgraph.runner.wrapper import Attempt


class Observer(Protocol):
    def started(self, task: Task, hardware: Hardware) -> None: ...

    def reported(self, task: Task, event: Event) -> None:
        """Called from the task's own thread."""

    def finished(self, outcome: Outcome) -> None: ...


class Tracking:
    def __init__(self, config: Config, work_dir: Path) -> None:
        settings = dict(config.values["tracking"])
        if folder := settings.get("tensorboard"):
            settings["tensorboard"] = str(config.base / folder)
        self._trackers = Trackers(settings, config.name, work_dir)

    def started(self, task: Task, hardware: Hardware) -> None:
        """A task without metrics is not to show in a tracker, so its run begins with the first."""

    def reported(self, task: Task, event: Event) -> None:
        self._trackers.report(task.label, task.digest, event)

    def finished(self, outcome: Outcome) -> None:
        self._trackers.finish(outcome.task.label)


class LocalRun:
    def __init__(
        self,
        tasks: list[Task],
        store: Store,
        machine: Hardware,
        record: RunRecord,
        observers: list[Observer],
    ) -> None:
        self._store = store
        self._machine = machine
        self._record = record
        self._observers = observers
        self._outcomes = {task.label: Outcome(task, "pending") for task in tasks}
        self._blocked = list(tasks)  # parents first
        self._ready: list[Task] = []
        self._running: dict[Future[Outcome], Hardware] = {}
        self._stop = threading.Event()

    @property
    def was_interrupted(self) -> bool:
        return self._stop.is_set()

    def execute(self) -> list[Outcome]:
        """A failure skips its descendants; everything else is finished."""
        self._store.sweep()
        with _stopping_on_signals(self._stop), ThreadPoolExecutor(self._machine.cores) as pool:
            try:
                self._advance(pool)
                while self._running:
                    for future in wait(self._running, return_when=FIRST_COMPLETED).done:
                        del self._running[future]
                        self._finish(future.result())
                    self._advance(pool)
            except BaseException:
                self._stop.set()
                raise
        for task in self._ready + self._blocked:
            self._finish(Outcome(task, "skipped", reason="interrupted"))
        self._record.write(self._outcomes.values())
        return list(self._outcomes.values())

    def _advance(self, pool: ThreadPoolExecutor) -> None:
        if self._stop.is_set():
            return
        self._blocked = [task for task in self._blocked if not self._release(task)]
        for task, grant in scheduler.assign(self._ready, self._machine, self._running.values()):
            self._ready.remove(task)
            for observer in self._observers:
                observer.started(task, grant)
            self._running[pool.submit(self._attempt(task, grant).execute)] = grant

    def _release(self, task: Task) -> bool:
        """Once its parents have ended, a task is skipped, found in the store, or made ready."""
        parents = [self._outcomes[label] for label in task.dependencies]
        if lost := next((p for p in parents if p.state in ("failed", "skipped")), None):
            reason = lost.reason if lost.state == "skipped" else f"{lost.task.label} failed"
            self._finish(Outcome(task, "skipped", reason=reason))
        elif any(parent.state == "pending" for parent in parents):
            return False
        elif task.kind == "publish" and any(
            p.entry and fails_gate(p.entry.output) for p in parents
        ):
            self._finish(Outcome(task, "skipped", reason="the model failed the gate"))
        elif entry := self._find(task):
            self._finish(Outcome(task, "cached", entry))
        else:
            self._ready.append(task)
        return True

    def _find(self, task: Task) -> Entry | None:
        key = key_of(task.step, self._parents(task))
        return self._store.holding(task.step).find(task.step, key)

    def _attempt(self, task: Task, grant: Hardware) -> Attempt:
        if task.step.reads_run_record:
            self._record.write(self._outcomes.values())
        return Attempt(
            task,
            parents=self._parents(task),
            store=self._store.holding(task.step),
            hardware=grant,
            log=self._record.log(task.label),
            run_record=self._record.path,
            stop=self._stop,
            on_event=functools.partial(self._report, task),
        )

    def _report(self, task: Task, event: Event) -> None:
        for observer in self._observers:
            observer.reported(task, event)

    def _parents(self, task: Task) -> dict[str, Entry]:
        entries = {label: self._outcomes[label].entry for label in task.dependencies}
        return {label: entry for label, entry in entries.items() if entry}

    def _finish(self, outcome: Outcome) -> None:
        self._outcomes[outcome.task.label] = outcome
        for observer in self._observers:
            observer.finished(outcome)


@contextlib.contextmanager
def _stopping_on_signals(stop: threading.Event) -> Iterator[None]:
    """A flag instead of KeyboardInterrupt, which could strike in the middle of cleaning up."""
    if threading.current_thread() is not threading.main_thread():  # which alone gets signals
        yield
        return
    signals = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
        signals.append(signal.SIGHUP)
    previous = {number: signal.signal(number, lambda *_: stop.set()) for number in signals}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
