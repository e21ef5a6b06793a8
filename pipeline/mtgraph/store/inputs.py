"""Holds what a step reads to the checksums in its key, from before it starts until it has ended."""

from collections.abc import Mapping
from pathlib import Path

from mtgraph import checksums
from mtgraph.errors import MtgraphError
from mtgraph.plan.spec import Step
from mtgraph.store.store import Entry


class AlteredError(MtgraphError):
    """The step may have read wrong bytes, so not even its checkpoint can be trusted."""


class Inputs:
    def __init__(self, step: Step, parents: Mapping[str, Entry]) -> None:
        self._own = step.files.values()
        self._stored = {
            parent.output / name: file.sha256
            for input_ in step.inputs.values()
            for parent in [parents[input_.task]]
            for name, file in parent.manifest.under(input_.path).items()
        }
        self._identities = {path: _identity(path) for path in self._stored}

    def check(self) -> None:
        for file in self._own:
            if checksums.of_input(Path(file.path)) != file.sha256:
                raise AlteredError(f"{file.path} has changed since this run began; run again")
        for path, checksum in self._stored.items():
            if path.is_file() and checksums.of_local_file(path) != checksum:
                raise AlteredError(f"{path} was damaged during this run; run again")
        for path, identity in self._identities.items():
            # Another run may have mended it by now, after the step had read it.
            if not identity or _identity(path) != identity:
                raise MtgraphError(f"{path} was removed during this run; run again")


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return status.st_ino, status.st_mtime_ns
