"""The store of finished tasks, keyed by their own digest and the content of what they read.

store/KIND/KEY/     manifest.json, log.txt and output/; appears by one atomic rename
running/KEY/        an entry in the making
checkpoints/KEY/    what a killed task can resume from
locks/KEY
"""

import contextlib
import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec
import platformdirs

from mtgraph import digest
from mtgraph.config import checksums
from mtgraph.config.spec import Step
from mtgraph.locks import try_lock
from mtgraph.runner import manifest
from mtgraph.runner.manifest import Manifest

OUTPUT = "output"
LOG = "log.txt"
_KEY_DIGITS = 32


@dataclass(frozen=True)
class Entry:
    folder: Path
    manifest: Manifest

    @property
    def output(self) -> Path:
        return self.folder / OUTPUT


def key_of(step: Step, parents: Mapping[str, Entry]) -> str:
    manifests = {input_.task: parents[input_.task].manifest for input_ in step.inputs.values()}
    inputs = manifest.input_checksums(step, manifests)
    return digest.of_value([step.own_digest, inputs])[:_KEY_DIGITS]


def sources_of(step: Step, parents: Mapping[str, Entry]) -> dict[str, Path]:
    """Where each of the step's inputs is."""
    sources = {name: parents[i.task].output / i.path for name, i in step.inputs.items()}
    return sources | {name: Path(file.path) for name, file in step.files.items()}


class Store:
    def __init__(self, work_dir: Path) -> None:
        self.work_dir = work_dir.absolute()

    def holding(self, step: Step) -> "Store":
        """Toolchains are built once for all of a user's work directories."""
        return Store(platformdirs.user_cache_path("mtgraph")) if step.shared else self

    def find(self, step: Step, key: str) -> Entry | None:
        """The entry, if it is there and whole, and can stand in for running the step."""
        if step.acts_outside:
            return None
        folder = self.work_dir / "store" / step.name / key
        try:
            entry = Entry(folder, manifest.read(folder / manifest.FILE_NAME))
            whole = all(
                checksums.of_local_file(entry.output / name) == file.sha256
                for name, file in entry.manifest.files.items()
            )
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError, msgspec.DecodeError):
            return None
        return entry if whole else None

    def try_lock(self, key: str) -> contextlib.AbstractContextManager[int | None]:
        return try_lock(self.work_dir / "locks" / key)

    def running(self, key: str) -> Path:
        return self.work_dir / "running" / key

    def checkpoint(self, key: str) -> Path:
        return self.work_dir / "checkpoints" / key

    def commit(self, key: str, made: Path, record: Manifest) -> Entry:
        """Turn the folder `made`, which holds `OUTPUT`, into an entry. Needs the key's lock."""
        record.write(made / manifest.FILE_NAME)
        for path in [made / manifest.FILE_NAME, *(made / OUTPUT / name for name in record.files)]:
            with path.open("rb") as file:
                os.fsync(file.fileno())

        folder = self.work_dir / "store" / record.provenance.kind / key
        folder.parent.mkdir(parents=True, exist_ok=True)
        remove(folder)  # a damaged entry
        made.rename(folder)
        remove(self.checkpoint(key))
        return Entry(folder, record)

    def sweep(self) -> None:
        """Clear away what killed runs left behind, apart from their checkpoints."""
        left = [*self.work_dir.glob("running/*"), *self.work_dir.glob("locks/*")]
        for key in {path.name for path in left}:
            with self.try_lock(key) as lock:
                if lock is not None:
                    remove(self.running(key))


def remove(folder: Path) -> None:
    with contextlib.suppress(FileNotFoundError):
        shutil.rmtree(folder)
