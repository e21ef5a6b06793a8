"""Gives a rehearsal a work directory of its own, and leaves only its estimates or its logs."""

import contextlib
import secrets
from collections.abc import Iterable, Iterator

from mtgraph.history import estimates
from mtgraph.history.outcome import Outcome
from mtgraph.locks import try_lock, wait_for_lock
from mtgraph.plan import rehearsal
from mtgraph.plan.rehearsal import Estimate
from mtgraph.store import leases, trash
from mtgraph.store.store import REHEARSALS, Store


@contextlib.contextmanager
def stage(real: Store) -> Iterator[Store]:
    """Give an empty store, having cleared away what earlier rehearsals left."""
    for earlier in remaining_stores(real):
        with try_lock(real.lock(f"rehearsal-{earlier.work_dir.name}")) as lock:
            if lock is not None and not leases.live(earlier):
                real.remove(earlier.work_dir)
    name = secrets.token_hex(4)
    with wait_for_lock(real.lock(f"rehearsal-{name}")):
        yield Store(real.work_dir / REHEARSALS / name)


def remaining_stores(real: Store) -> list[Store]:
    """Return the stores of the rehearsals that are under way, or that failed or were stopped."""
    return [Store(folder) for folder in trash.listed(real.work_dir / REHEARSALS)]


def clear(store: Store, real: Store, outcomes: list[Outcome]) -> None:
    """Remove all that the rehearsal has made, apart from the logs if a task has failed."""
    if any(outcome.state == "pending" for outcome in outcomes):  # Slurm still has jobs.
        return
    has_failed = any(outcome.state == "failed" for outcome in outcomes)
    results = [store.work_dir / name for name in ("store", "checkpoints")]
    for folder in results if has_failed else [store.work_dir]:
        real.remove(folder)


def estimates_of(outcomes: Iterable[Outcome]) -> dict[str, Estimate]:
    """A task that was not rehearsed, such as a download, has really taken its time."""
    return {
        outcome.task.label: Estimate.read(entry.output / rehearsal.FILE_NAME)
        if outcome.task.step.rehearsal
        else estimates.as_measured(entry.manifest)
        for outcome in outcomes
        if (entry := outcome.entry)
    }
