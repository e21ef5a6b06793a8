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

from mtgraph import digest
from mtgraph.config import checksums
from mtgraph.config.spec import Step
from mtgraph.errors import MtgraphError
from mtgraph.runner import manifest
from mtgraph.runner.locks import try_lock
from mtgraph.runner.manifest import File, Manifest, Message, Provenance

OUTPUT = "output"
LOG = "log.txt"
_MANIFEST = "manifest.json"
_KEY_DIGITS = 32


@dataclass(frozen=True)
class Entry:
    folder: Path
    manifest: Manifest

    @property
    def output(self) -> Path:
        return self.folder / OUTPUT


def input_checksums(step: Step, parents: Mapping[str, Entry]) -> dict[str, str]:
    """The checksum of every file that the step reads, by its path in the input folder."""
    found = {name: file.sha256 for name, file in step.files.items()}
    for name, input_ in step.inputs.items():
        files = parents[input_.task].manifest.files
        inside = [path for path in files if f"{path}/".startswith(f"{input_.path}/")]
        if not inside:
            raise MtgraphError(f"{input_.task} left no {input_.path}")
        found |= {name + path.removeprefix(input_.path): files[path].sha256 for path in inside}
    return found


def key_of(step: Step, parents: Mapping[str, Entry]) -> str:
    return digest.of_value([step.own_digest, input_checksums(step, parents)])[:_KEY_DIGITS]


class Store:
    def __init__(self, work_dir: Path) -> None:
        self.work_dir = work_dir.absolute()

    def find(self, kind: str, key: str) -> Entry | None:
        """The entry, if it is there and whole."""
        folder = self.work_dir / "store" / kind / key
        try:
            entry = Entry(folder, _read_manifest(folder / _MANIFEST))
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

    def commit(
        self, key: str, made: Path, provenance: Provenance, messages: list[Message], seconds: float
    ) -> Entry:
        """Turn the folder `made`, which holds `OUTPUT`, into an entry. Needs the key's lock."""
        paths = sorted(path for path in (made / OUTPUT).rglob("*") if path.is_file())
        files = {
            str(path.relative_to(made / OUTPUT)): File(path.stat().st_size, digest.of_file(path))
            for path in paths
        }
        record = Manifest(manifest.FORMAT, files, provenance, messages, round(seconds, 2))
        (made / _MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(record)))
        for path in [*paths, made / _MANIFEST]:
            with path.open("rb") as file:
                os.fsync(file.fileno())

        folder = self.work_dir / "store" / provenance.kind / key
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


class _Versioned(msgspec.Struct):
    format: int


def _read_manifest(path: Path) -> Manifest:
    text = path.read_bytes()
    if (version := msgspec.json.decode(text, type=_Versioned).format) > manifest.FORMAT:
        raise MtgraphError(f"{path} has format {version}; upgrade mtgraph to use this store")
    return msgspec.json.decode(text, type=Manifest)
