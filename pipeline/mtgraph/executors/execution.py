"""What every run does, wherever its tasks are executed."""

import contextlib
from collections.abc import Iterator

from mtgraph.config.validated import Config
from mtgraph.executors import local, machine, preflight, trackers
from mtgraph.executors.observers import Observer
from mtgraph.executors.wrapper import Surroundings
from mtgraph.history import outcome
from mtgraph.history.outcome import Outcome
from mtgraph.history.record import RunRecord
from mtgraph.plan.graph import Task
from mtgraph.store import full_disks, leases, shared_cache
from mtgraph.store.shared_cache import SharedCache
from mtgraph.store.store import Entry, Store


def run_locally(
    config: Config, tasks: list[Task], store: Store, observer: Observer
) -> list[Outcome]:
    hardware = machine.for_config(config)
    with begun(config, tasks, store, observer) as around:
        outcomes = local.execute(plan(tasks, around, hardware.gpus), hardware, around)
        share(outcomes, around)
        return outcomes


@contextlib.contextmanager
def begun(
    config: Config, tasks: list[Task], store: Store, observer: Observer
) -> Iterator[Surroundings]:
    tracking = trackers.Trackers(trackers.settings_of(config), config.name, store.work_dir)
    shared = None
    if access := shared_cache.access_of(config):
        (shared := SharedCache(access, observer)).reach()
    record = RunRecord.new(store.work_dir, config)
    with full_disks.writing("the store", store.work_dir), leases.holding(store, record.name, tasks):
        store.sweep()
        yield Surroundings(store, shared, record, observer, tracking)
        store.empty_trash()


def plan(tasks: list[Task], around: Surroundings, gpus: tuple[str, ...] = ()) -> list[Outcome]:
    """Takes what it can from the shared cache, and checks that the rest can be run."""

    def fetch(task: Task, key: str) -> Entry | None:
        if not around.shared:
            return None
        with around.store.holding(task.step).claim(key) as claim:
            return around.shared.fetch(task, claim) if claim else None

    planned = []
    for found in outcome.plan(tasks, around.store, fetch):
        planned.append(found)
        if found.entry:
            around.observer.finished(found)
    preflight.check(planned, gpus)
    around.record.write(planned)
    return planned


def share(outcomes: list[Outcome], around: Surroundings) -> None:
    """What the store had already. A task that was run has been offered at once."""
    if around.shared and not any(ended.was_interrupted for ended in outcomes):
        for ended in outcomes:
            if ended.entry:
                around.shared.offer(ended.task, ended.entry)
