"""A cache that machines share, at any location that fsspec knows.

LOCATION/cache.json           its format
LOCATION/KIND/KEY.tar.zst     an entry of the store; appears whole or not at all
"""

import json
import tarfile
from pathlib import Path
from typing import Any, Protocol

import msgspec
import zstandard

from mtgraph import digest, versioned
from mtgraph.config import locations, storage
from mtgraph.config.locations import located
from mtgraph.config.validated import Config
from mtgraph.errors import DataError, MtgraphError
from mtgraph.events import Event
from mtgraph.plan.graph import Task
from mtgraph.store import full_disks, packing, store
from mtgraph.store.store import Claim, Entry, Store

FORMAT = 1
ABOUT = "cache.json"
_IN_ARCHIVE = "entry"
_ARCHIVE = _IN_ARCHIVE + packing.SUFFIX


class Observer(Protocol):
    def announce(self, message: str) -> None: ...
    def reported(self, task: Task, event: Event) -> None: ...


class Access(msgspec.Struct, frozen=True):
    location: str
    write: bool


def access_of(config: Config) -> Access | None:
    if not (section := config.values.get("cache")):
        return None
    location = section["location"].rstrip("/") or "/"
    is_remote = locations.is_remote(location)
    return Access(location if is_remote else str(located(location, config.base)), section["write"])


class SharedCache:
    """Once it has been reached, its failures are warnings: a task can always be run instead."""

    def __init__(self, access: Access, observer: Observer) -> None:
        self.access = access
        self._observer = observer
        self._asked: set[str] = set()  # keys
        self._refused: set[str] = set()
        self._there: set[str] = set()

    def reach(self) -> None:
        """An error here is better than a week of training what the cache has."""
        location = self.access.location
        with storage.opened(location) as (system, root):
            if about := storage.read(system, f"{root}/{ABOUT}"):
                try:
                    versioned.decode(about, dict, FORMAT, location)
                except msgspec.DecodeError:
                    raise DataError(f"{location}/{ABOUT} is not that of a shared cache") from None
            elif self.access.write:
                with full_disks.writing("the shared cache", Path(root)):
                    storage.replace(system, f"{root}/{ABOUT}", json.dumps({"format": FORMAT}))
            else:
                self._observer.announce(
                    f"warning: nothing has been written to the cache {location}"
                )

    def fetch(self, task: Task, claim: Claim) -> Entry | None:
        if task.step.acts_outside or claim.key in self._asked:
            return None
        self._asked.add(claim.key)
        packed = claim.room / _ARCHIVE
        try:
            with storage.opened(self.access.location) as (system, root):
                if not system.exists(remote := _place(root, task, claim.key)):
                    return None
                claim.room.mkdir(parents=True, exist_ok=True)
                with full_disks.writing("the store", claim.store.work_dir):
                    system.get_file(remote, str(packed))
            with full_disks.writing("the store", claim.store.work_dir):
                entry = claim.commit(_unpacked(packed, task, claim).manifest)
        except (MtgraphError, OSError) as error:
            self._refused.add(claim.key)
            self._warn(task, f"not taken from the shared cache: {error}")
            claim.store.remove(claim.room)
            return None
        self._there.add(claim.key)
        return entry

    def offer(self, task: Task, entry: Entry) -> None:
        """Uploads the entry, unless the cache has it. One that was refused is replaced."""
        key = entry.folder.name
        if not self.access.write or task.step.acts_outside or key in self._there:
            return
        self._there.add(key)
        try:
            with storage.opened(self.access.location) as (system, root):
                remote = _place(root, task, key)
                if key in self._refused or not system.exists(remote):
                    _upload(entry, system, remote)
        except MtgraphError as error:
            self._warn(task, f"not written to the shared cache: {error}")

    def _warn(self, task: Task, message: str) -> None:
        self._observer.reported(task, {"event": "warning", "message": message})


def _place(root: str, task: Task, key: str) -> str:
    return f"{root}/{task.kind}/{key}{packing.SUFFIX}"


def _upload(entry: Entry, system: Any, remote: str) -> None:
    """Packed beside the store, since /tmp is often too small for a corpus."""
    local = Store(entry.folder.parents[2])
    with (
        full_disks.writing("the store", local.work_dir),
        local.claim(f"upload-{entry.folder.name}") as claim,
    ):
        if claim:  # or another run is at it
            claim.room.mkdir(parents=True)
            packing.pack(entry.folder, _IN_ARCHIVE, packed := claim.room / _ARCHIVE)
            if flaw := next(entry.flaws(), None):
                raise DataError(flaw)
            with full_disks.writing("the shared cache", Path(remote).parents[1]):
                storage.put(system, packed, remote)


def _unpacked(packed: Path, task: Task, claim: Claim) -> Entry:
    try:
        packing.unpack(packed, claim.room / "unpacked")
        (claim.room / "unpacked" / _IN_ARCHIVE).rename(claim.draft)
    except (zstandard.ZstdError, tarfile.TarError, FileNotFoundError) as error:
        raise DataError(f"its archive is damaged: {error}") from None
    if not (entry := Entry.described(claim.draft)):
        raise DataError("its manifest is damaged")
    made = entry.manifest.provenance
    if (made.kind, store.key_from(made.own_digest, made.inputs)) != (task.kind, claim.key):
        raise DataError("it belongs to another task")
    if flaw := next(entry.flaws(digest.of_file), None):
        raise DataError(flaw)
    present = {str(p.relative_to(entry.output)) for p in entry.output.rglob("*") if p.is_file()}
    if stray := sorted(present - entry.manifest.files.keys()):
        raise DataError(f"{stray[0]} is not in its manifest")
    return entry
