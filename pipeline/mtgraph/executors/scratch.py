"""A step's temporary files: large ones on the work directory's disk, and sockets on this machine.

The path of a Unix socket is limited to 107 bytes, which a folder in the store easily exceeds. So
a step's `TMPDIR` is a link with a short path, in a folder of its own under `/tmp`, that leads to
its scratch folder in the store.
"""

import contextlib
import multiprocessing.util
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from mtgraph.store import full_disks

_PREFIX = "mtgraph-"
# Leaves 60 bytes for our folder, the link, and a library's own folder and socket.
_LONGEST_BASE_BYTES = 40


@contextlib.contextmanager
def short_link_to(scratch: Path) -> Iterator[Path]:
    """Yields a link to `scratch` with a short path, in a new folder that only this user enters."""
    base = tempfile.gettempdir()
    if len(os.fsencode(base)) > _LONGEST_BASE_BYTES:
        base = "/tmp"
    with contextlib.ExitStack() as stack:
        with full_disks.writing("a temporary folder", Path(base)):
            local = tempfile.TemporaryDirectory(
                prefix=_PREFIX, dir=base, ignore_cleanup_errors=True
            )
            link = Path(stack.enter_context(local)) / "tmp"
            link.symlink_to(scratch.absolute())
        yield link


def keep_sockets_in(folder: Path) -> None:
    """Makes `multiprocessing` use this folder, here and in every process that it starts.

    Not every network file system can hold a socket. And on NFS, `multiprocessing` prints a
    traceback when it cannot remove its folder.
    """
    usual, tempfile.tempdir = tempfile.tempdir, str(folder)
    try:
        multiprocessing.util.get_temp_dir()  # chosen once, and then inherited
    finally:
        tempfile.tempdir = usual
