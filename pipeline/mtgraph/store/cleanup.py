"""What a store holds, whether it is whole, and what can go."""

import contextlib
import math
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from mtgraph import digest
from mtgraph.errors import DataError
from mtgraph.store import leases, manifest
from mtgraph.store.leases import Lease
from mtgraph.store.store import Entry, Store

CHECKPOINT = "checkpoint"


@dataclass(frozen=True)
class PastRun:
    name: str
    started: float
    entry_folders: set[Path | None]


@dataclass(frozen=True)
class Item:
    """An entry, or the checkpoint of an unfinished task."""

    folder: Path
    kind: str
    size: int
    used: float  # when it was last written, or a run last had it
    runs: list[str]
    entry: Entry | None

    def is_needed(self, held: list[Lease]) -> bool:
        if self.kind == CHECKPOINT:  # whose it is shows only once the task's parents have ended
            return bool(held)
        own_digest = self.entry.manifest.provenance.own_digest if self.entry else None
        return any(lease.covers(self.folder, own_digest) for lease in held)


@dataclass(frozen=True)
class Collected:
    removed: list[Item]
    spared: list[Item]  # that would have gone, but a running graph needs them
    size: int  # of what is left


def items(store: Store, runs: Iterable[PastRun]) -> list[Item]:
    users = defaultdict(list)
    for run in runs:
        for folder in run.entry_folders:
            users[folder].append(run)

    def item(folder: Path, kind: str) -> Item:
        size, written = _measure(folder)
        used = max([written, *(run.started for run in users[folder])])
        names = [run.name for run in users[folder]]
        return Item(folder, kind, size, used, names, _described(folder))

    entries = [item(folder, folder.parent.name) for folder in store.folders()]
    return entries + [item(folder, CHECKPOINT) for folder in store.checkpoints()]


def flaws(folder: Path) -> list[str]:
    """Every byte is read. A run trusts what it remembers of a large file that looks untouched."""
    if entry := _described(folder):
        return list(entry.flaws(digest.of_file))
    return (
        [f"{manifest.FILE_NAME} is missing, damaged or of a later format"]
        if folder.exists()
        else []
    )


def discard(store: Store, folder: Path) -> bool:
    """Unless a task is at work on it."""
    with store.claim(folder.name) as claim:
        if claim:
            claim.discard(folder)
        return bool(claim)


def collect(
    store: Store, runs: Iterable[PastRun], age: float | None, most: float | None, dry_run: bool
) -> Collected:
    """Removes what has not been used for `age` seconds, and then more until `most` bytes remain."""
    removed, spared = [], []
    since = time.time() - (math.inf if age is None else age)
    if not dry_run:
        store.sweep()
    with leases.frozen(store) as held:
        everything = list(_in_order_of_going(items(store, runs)))
        size = sum(item.size for item in everything)
        for item in everything:
            if item.used >= since and (most is None or size <= most):
                continue
            if item.is_needed(held) or not (dry_run or discard(store, item.folder)):
                spared.append(item)
            else:
                removed.append(item)
                size -= item.size
    if not dry_run:
        store.empty_trash()
    return Collected(removed, spared, size)


def _in_order_of_going(everything: list[Item]) -> Iterator[Item]:
    """Run by run from the oldest, and within a run what is quickest to make again."""
    by_run = defaultdict(list)
    for item in everything:
        by_run[item.runs[-1] if item.runs else item.folder].append(item)
    for group in sorted(by_run.values(), key=lambda group: min(item.used for item in group)):
        yield from sorted(group, key=lambda item: item.entry.manifest.seconds if item.entry else 0)


def _described(folder: Path) -> Entry | None:
    with contextlib.suppress(DataError):
        return Entry.described(folder)
    return None


def _measure(folder: Path) -> tuple[int, float]:
    size, written = 0, 0.0
    for path in [folder, *folder.rglob("*")]:
        with contextlib.suppress(FileNotFoundError):  # a running task replaces its checkpoint
            status = path.lstat()
            size += status.st_size * (not path.is_dir())
            written = max(written, status.st_mtime)
    return size, written
