"""Locks that the kernel releases when their holders die, so none can go stale."""

import contextlib
import errno
import fcntl
import os
import time
from collections.abc import Iterator
from pathlib import Path

from mtgraph.errors import MtgraphError

# On NFS and FUSE, a file that its last holder has just removed gives either of these.
_JUST_REMOVED = (errno.ENOENT, errno.ESTALE)
_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)


@contextlib.contextmanager
def try_lock(path: Path) -> Iterator[int | None]:
    """Yields the lock's descriptor, or None if another holds it.

    A child that inherits the descriptor keeps the lock held for as long as it lives.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor = _open(path)
    try:
        held = _acquire(descriptor, path)
        try:
            yield descriptor if held else None
        finally:
            if held:
                path.unlink(missing_ok=True)
    finally:
        os.close(descriptor)


@contextlib.contextmanager
def wait_for_lock(path: Path) -> Iterator[int]:
    while True:
        with try_lock(path) as descriptor:
            if descriptor is not None:
                yield descriptor
                return
        time.sleep(0.05)


def _open(path: Path) -> int:
    tries_left = 5
    while True:
        try:
            return os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
        except OSError as error:
            tries_left -= 1
            if error.errno not in _JUST_REMOVED or not tries_left:
                raise


def _acquire(descriptor: int, path: Path) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        # The last holder may have removed the file between our opening and our locking it.
        return os.path.samestat(os.fstat(descriptor), path.stat())
    except OSError as error:
        if error.errno in _NO_LOCKS:
            raise MtgraphError(
                f"{path.parent}: its file system cannot lock files ({error.strerror}); "
                "mount it with locks, as with Lustre's option `flock`, or choose another folder"
            ) from None
        if isinstance(error, BlockingIOError) or error.errno in _JUST_REMOVED:
            return False
        raise
