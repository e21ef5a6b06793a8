"""Removes folders from a work directory, also where open files cannot be removed.

NFS and FUSE give a file that is removed while it is open or mapped a hidden name, and remove that
some time after its last use. Until then its folder cannot be removed either, but it can be renamed.
"""

import contextlib
import errno
import re
import secrets
import shutil
from pathlib import Path

_HIDDEN_NAME = re.compile(r"\.(nfs|fuse_hidden)[0-9a-f]{8,}")
_STILL_IN_USE = (errno.EBUSY, errno.ENOTEMPTY, errno.EEXIST)
_GONE = (errno.ENOENT, errno.ESTALE)


def is_removed(path: Path) -> bool:
    """Whether this is the hidden name of a file that has been removed and is still open."""
    return bool(_HIDDEN_NAME.fullmatch(path.name))


def listed(folder: Path) -> list[Path]:
    """What the folder holds, if it exists, apart from removed files."""
    return sorted(path for path in folder.glob("*") if not is_removed(path))


def remove(folder: Path, trash: Path) -> None:
    """Frees the folder's name at once. Whatever is still in use is moved into `trash`."""
    try:
        shutil.rmtree(folder)
    except OSError as error:
        if error.errno not in (*_STILL_IN_USE, *_GONE):
            raise
        shutil.rmtree(folder, ignore_errors=True)  # the first attempt stopped at that file
        if folder.exists():
            trash.mkdir(exist_ok=True)
            with contextlib.suppress(FileNotFoundError):
                folder.rename(trash / secrets.token_hex(8))


def empty(trash: Path) -> None:
    """Removes what is no longer in use. Several processes may do so at once."""
    for folder in listed(trash):
        shutil.rmtree(folder, ignore_errors=True)
