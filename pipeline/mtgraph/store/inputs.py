"""Holds what a step reads to the checksums in its key, from before it starts until it has ended."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from mtgraph import checksums, digest
from mtgraph.errors import MtgraphError
from mtgraph.plan.spec import Step
from mtgraph.store.store import Entry
from mtgraph.store.watches import Watches


class AlteredError(MtgraphError):
    """The step may have read wrong bytes, so not even its checkpoint can be trusted."""


class _Version(NamedTuple):
    inode: int
    changed: int  # Unlike the modification time, a program cannot set this back.
    modified: int
    attributes: tuple[int, ...]


class _Route(NamedTuple):
    file: _Version | None
    links: list[_Version | None]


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
        own_files = (file for versions in self._own_versions.values() for file in versions)
        self._watches = Watches([*self._stored, *own_files])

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
            is_unwritten = self._are_unwritten(self._own_versions[name], _versions(path))
            if not is_unwritten or checksums.of_input(path, name) != self._files[name].sha256:
                raise AlteredError(f"{path} has changed since this run began; run again")
        removed = []
        for path, checksum in self._stored.items():
            before, now = self._stored_versions[path], _version(path)
            # Another run may have mended a removed file by now, after the step had read it.
            is_same_file = before and now and before.inode == now.inode
            was_rewritten = is_same_file and not self._is_unwritten(path, before, now)
            if was_rewritten or (now and checksums.of_local_file(path) != checksum):
                raise AlteredError(f"{path} was damaged during this run; run again")
            if not is_same_file:
                removed.append(path)
        if removed:
            raise MtgraphError(f"{removed[0]} was removed during this run; run again")

    def _are_unwritten(self, before: dict[Path, _Route], now: dict[Path, _Route]) -> bool:
        return before.keys() == now.keys() and all(
            route.links == now[file].links and self._is_unwritten(file, route.file, now[file].file)
            for file, route in before.items()
        )

    def _is_unwritten(self, path: Path, before: _Version | None, now: _Version | None) -> bool:
        """Tell a `touch` or a `chmod` from a file that was overwritten and then put back."""
        if before == now:
            return True
        if not before or not now or before.inode != now.inode or self._watches.saw_write(path):
            return False
        # This shows in the file itself, so it also holds for a `chmod` on another machine.
        has_new_attributes = before.modified == now.modified and before.attributes != now.attributes
        return has_new_attributes or self._watches.saw_only_attributes_change(path)


def _versions(path: Path) -> dict[Path, _Route]:
    """Return the versions of a file or of a folder's files, and of the links on the way there."""
    files = checksums.files_under(path) if path.is_dir() else [path]
    return {
        file: _Route(
            _version(file), [_version(p, False) for p in [file, *file.parents] if p.is_symlink()]
        )
        for file in files
    }


def _version(path: Path, follow_symlinks: bool = True) -> _Version | None:
    try:
        status = path.stat(follow_symlinks=follow_symlinks)
    except (FileNotFoundError, NotADirectoryError):
        return None
    attributes = (status.st_mode, status.st_uid, status.st_gid, status.st_nlink)
    return _Version(status.st_ino, status.st_ctime_ns, status.st_mtime_ns, attributes)
