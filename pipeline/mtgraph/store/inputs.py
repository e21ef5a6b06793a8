"""Holds what a step reads to the checksums in its key, from before it starts until it has ended."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from mtgraph import checksums, digest
from mtgraph.errors import MtgraphError
from mtgraph.plan.spec import Step
from mtgraph.store.store import Entry


class AlteredError(MtgraphError):
    """The step may have read wrong bytes, so not even its checkpoint can be trusted."""


class _Version(NamedTuple):
    inode: int
    changed: int  # Unlike the modification time, a program cannot set this back.


class Inputs:
    def __init__(self, step: Step, parents: Mapping[str, Entry]) -> None:
        self._own = {name: Path(file.path) for name, file in step.files.items()}
        self._files = step.files
        self._stored = {
            parent.output / name: file.sha256
            for input_ in step.inputs.values()
            for parent in [parents[input_.task]]
            for name, file in parent.manifest.under(input_.path).items()
        }
        self._stored_versions = {path: _version(path) for path in self._stored}
        self._own_versions = {name: _versions(path) for name, path in self._own.items()}

    def copy_scripts(self, folder: Path) -> None:
        """Replace the links to scripts with copies, so that a later edit cannot reach the step."""
        for name, path in list(self._own.items()):
            if checksums.is_script(path, name):
                (folder / name).unlink()
                shutil.copyfile(path, folder / name)
                if digest.of_script(folder / name) != self._files[name].sha256:
                    raise MtgraphError(f"{path} has changed since this run began; run again")
                del self._own[name]

    def check(self) -> None:
        for name, path in self._own.items():
            # The versions also show a file that was overwritten and then put back.
            is_untouched = _versions(path) == self._own_versions[name]
            if not is_untouched or checksums.of_input(path, name) != self._files[name].sha256:
                raise AlteredError(f"{path} has changed since this run began; run again")
        for path, checksum in self._stored.items():
            before, now = self._stored_versions[path], _version(path)
            was_rewritten = before and now and before.inode == now.inode and before != now
            if was_rewritten or (now and checksums.of_local_file(path) != checksum):
                raise AlteredError(f"{path} was damaged during this run; run again")
        for path, before in self._stored_versions.items():
            # Another run may have mended it by now, after the step had read it.
            if not before or _version(path) != before:
                raise MtgraphError(f"{path} was removed during this run; run again")


def _versions(path: Path) -> dict[Path, list[_Version | None]]:
    """Return the versions of a file or of a folder's files, and of the links on the way there."""
    files = checksums.files_under(path) if path.is_dir() else [path]
    return {
        file: [
            _version(file),
            *(_version(p, False) for p in [file, *file.parents] if p.is_symlink()),
        ]
        for file in files
    }


def _version(path: Path, follow_symlinks: bool = True) -> _Version | None:
    try:
        status = path.stat(follow_symlinks=follow_symlinks)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return _Version(status.st_ino, status.st_ctime_ns)
