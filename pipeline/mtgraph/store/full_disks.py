"""Tells a full disk or an exhausted quota from other failures, and names the place.

A failed `write` names no file, and a step that cannot write often cannot log why either.
"""

import contextlib
import errno
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from rich.filesize import decimal

from mtgraph.errors import MtgraphError

_CAUSES = {errno.ENOSPC: "the disk is full", errno.EDQUOT: "your disk quota is used up"}
_ADVICE = "Make room, and run again; `mtgraph cache gc` removes old results"
_TRIAL_BYTES = 1 << 16


class FullDiskError(MtgraphError):
    """Something could not be written for want of space."""


@contextlib.contextmanager
def writing(what: str, place: Path) -> Iterator[None]:
    """Turns a write that fails for want of space into an error that names `what` and `place`."""
    try:
        yield
    except OSError as error:
        if error.errno not in _CAUSES:
            raise
        named = error.filename2 or error.filename
        if isinstance(named, str | Path) and not Path(named).is_relative_to(place):
            what, place = "a file", Path(named)
        cause = _CAUSES[error.errno]
        raise FullDiskError(f"{cause}: cannot write {what} at {place}. {_ADVICE}") from None


def check_room(what: str, folder: Path) -> None:
    """Raises if a small file cannot be written there. Free space alone would not show a quota."""
    with (
        contextlib.suppress(OSError),  # any other failure says nothing about space
        writing(what, folder),
        tempfile.TemporaryFile(dir=folder) as trial,
    ):
        trial.write(os.urandom(_TRIAL_BYTES))  # random, since some file systems compress
        trial.flush()
        os.fsync(trial.fileno())  # NFS reports the failure only now


def check_last_words(printed: bytes, places: Mapping[str, Path]) -> None:
    """Raises if a failed program spoke of a full disk. `places` is where it may have written."""
    for number, cause in _CAUSES.items():
        if os.strerror(number).encode() in printed:
            for what, folder in places.items():
                check_room(what, folder)
            # The program has removed what it could not finish, so that there is room again.
            free = "; ".join(
                f"{what} at {folder}, with {decimal(shutil.disk_usage(folder).free)} free now"
                for what, folder in places.items()
                if folder.is_dir()
            )
            raise FullDiskError(f"{cause}, in one of these places: {free}. {_ADVICE}")
