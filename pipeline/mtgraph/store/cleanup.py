"""What a store holds, whether it is whole, and what can go."""

import contextlib
import math
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from mtgraph import digest
from mtgraph.errors import DataError
from mtgraph.store import leases, manifest
from mtgraph.store.leases import Lease
from mtgraph.store.store import Entry, Store

CHECKPOINT = "checkpoint"
ORDINARY, WITH_BEST, BEST, PINNED = range(4)


class Worth(NamedTuple):
    """The less an entry is worth, the sooner it goes."""

    tier: int = ORDINARY
    place: int = 0  # within the tier


@dataclass(frozen=True)
class PastRun:
    name: str
    started: float
    entry_folders: set[Path]
    worth: dict[Path, Worth]  # of those entries that are more than ordinary


@dataclass(frozen=True)
class Item:
    """An entry, or the checkpoint of an unfinished task."""

    folder: Path
    kind: str
    size: int
    used: float  # when it was last written, or a run last had it
    runs: list[str]
    entry: Entry | None
    worth: Worth

    @property
    def is_model(self) -> bool:
        return bool(self.entry and self.entry.manifest.under("model"))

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
    kept: list[Item]  # that would have gone, but for their worth


def items(store: Store, runs: Iterable[PastRun]) -> list[Item]:
    users, worth = defaultdict(list), defaultdict[Path, Worth](Worth)
    for run in runs:
        for folder in run.entry_folders:
            users[real := folder.resolve()].append(run)
            worth[real] = max(worth[real], run.worth.get(folder, Worth()))

    def item(folder: Path, kind: str) -> Item:
        (size, written), real = _measure(folder), folder.resolve()
        used = max([written, *(run.started for run in users[real])])
        names = [run.name for run in users[real]]
        return Item(folder, kind, size, used, names, _described(folder), worth[real])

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
    """Remove what has not been used for `age` seconds, and then more until `most` bytes remain.

    Age alone removes only ordinary entries, and nothing removes a pinned one.
    """
    removed, spared, kept = [], [], []
    since = time.time() - (math.inf if age is None else age)
    if not dry_run:
        store.sweep()
    with leases.frozen(store) as held:
        everything = sorted(_oldest_first(items(store, runs)), key=lambda item: item.worth)
        size = sum(item.size for item in everything)
        for item in everything:
            is_too_large, tier = most is not None and size > most, item.worth.tier
            if item.used >= since and not is_too_large:
                continue
            if tier == PINNED or (tier != ORDINARY and not is_too_large):
                kept.append(item)
            elif item.is_needed(held) or not (dry_run or discard(store, item.folder)):
                spared.append(item)
            else:
                removed.append(item)
                size -= item.size
    if not dry_run:
        store.empty_trash()
    return Collected(removed, spared, size, kept)


def remove_entries_of(
    run: str, store: Store, runs: Iterable[PastRun], held: list[Lease]
) -> Collected:
    """Remove the entries that this run alone uses. The caller holds the leases frozen."""
    everything, removed, spared = items(store, runs), list[Item](), list[Item]()
    for item in everything:
        if set(item.runs) == {run}:
            is_spared = item.is_needed(held) or not discard(store, item.folder)
            (spared if is_spared else removed).append(item)
    size = sum(item.size for item in everything) - sum(item.size for item in removed)
    return Collected(removed, spared, size, [])


def _oldest_first(everything: list[Item]) -> Iterator[Item]:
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
