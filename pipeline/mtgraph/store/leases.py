"""What running graphs need of a store, so that `cache gc` leaves it there.

A run holds the lock of `leases/NAME` for as long as it lives. One on Slurm outlives its command,
so its lease is `leases/RUN.slurm`, which holds for as long as it has jobs.
"""

import contextlib
import os
import secrets
from collections.abc import Iterator
from pathlib import Path

import msgspec

from mtgraph.errors import MtgraphError
from mtgraph.locks import try_lock, wait_for_lock
from mtgraph.plan.graph import Task
from mtgraph.store import full_disks, trash
from mtgraph.store.store import Store
from mtgraph.tools import slurm

_ON_SLURM = ".slurm"


class Lease(msgspec.Struct, frozen=True):
    run: str
    user: int
    own_digests: list[str]  # keys are not known in advance, so this covers any inputs
    paths: list[str]  # such as the model of an earlier run

    def covers(self, folder: Path, own_digest: str | None) -> bool:
        inside = (Path(path).is_relative_to(folder.resolve()) for path in self.paths)
        return own_digest in self.own_digests or any(inside)


@contextlib.contextmanager
def holding(store: Store, run: str, tasks: list[Task]) -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        for used in _stores(store, tasks):
            with full_disks.writing("the store", used.work_dir), frozen(used):
                path = _folder(used) / secrets.token_hex(8)
                with open(stack.enter_context(wait_for_lock(path)), "wb", closefd=False) as file:
                    file.write(_encoded(run, tasks))
                    file.flush()
                    os.fsync(file.fileno())
        yield


def leave_to_slurm(store: Store, run: str, tasks: list[Task]) -> None:
    """Once the run has jobs."""
    for used in _stores(store, tasks):
        with full_disks.writing("the store", used.work_dir), frozen(used):
            (_folder(used) / f"{run}{_ON_SLURM}").write_bytes(_encoded(run, tasks))


@contextlib.contextmanager
def frozen(store: Store) -> Iterator[list[Lease]]:
    """The leases that hold; the others are removed. No run begins until the block ends."""
    with wait_for_lock(store.lock("leases")):
        yield [lease for path in trash.listed(_folder(store)) if (lease := _if_live(path))]


def live(store: Store) -> list[Lease]:
    if not trash.listed(_folder(store)):
        return []
    with frozen(store) as leases:
        return leases


def _if_live(path: Path) -> Lease | None:
    with try_lock(path) if path.suffix != _ON_SLURM else contextlib.nullcontext() as lock:
        if lock is not None:
            return None
        with contextlib.suppress(FileNotFoundError, msgspec.DecodeError):
            lease = msgspec.json.decode(path.read_bytes(), type=Lease)
            if path.suffix != _ON_SLURM or _may_have_jobs(lease):
                return lease
    path.unlink(missing_ok=True)
    return None


def _may_have_jobs(lease: Lease) -> bool:
    try:
        return any(job.is_active for job in slurm.jobs(lease.user) if job.run == lease.run)
    except MtgraphError:  # Slurm cannot be asked from here
        return True


def _encoded(run: str, tasks: list[Task]) -> bytes:
    paths = [file.path for task in tasks for file in task.step.files.values()]
    paths += [str(task.kept.folder) for task in tasks if task.kept]
    own_digests = [task.step.own_digest for task in tasks]
    return msgspec.json.encode(
        Lease(run, os.getuid(), own_digests, [os.path.realpath(path) for path in paths])
    )


def _stores(store: Store, tasks: list[Task]) -> list[Store]:
    used = [store, *(store.holding(task.step) for task in tasks)]
    return list({one.work_dir: one for one in used}.values())


def _folder(store: Store) -> Path:
    return store.work_dir / "leases"
