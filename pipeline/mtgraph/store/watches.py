"""Tells a change to a file's attributes from a write to it, which `stat` cannot do.

It uses Linux's inotify. That sees nothing of what other machines do on a network file system.
"""

import contextlib
import ctypes
import os
import struct
import weakref
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

_WRITTEN, _ATTRIBUTES_CHANGED = 0x2, 0x4  # IN_MODIFY and IN_ATTRIB
_EVENT = struct.Struct("iIII")  # the watch, the mask, a cookie, and the length of a name
_OVERFLOW = -1  # stands for the watch in the event which says that others were lost


class Watches:
    """Watches files from now on. A file that the system refuses to watch has no events."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._watches: dict[Path, int] = {}
        self._events: dict[int, int] = defaultdict(int)
        libc = ctypes.CDLL(None)
        has_inotify = hasattr(libc, "inotify_init1")
        self._queue = libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC) if has_inotify else -1
        if self._queue < 0:
            return
        weakref.finalize(self, os.close, self._queue)
        for path in paths:
            watch = libc.inotify_add_watch(self._queue, bytes(path), _WRITTEN | _ATTRIBUTES_CHANGED)
            if watch >= 0:
                self._watches[path] = watch

    def saw_write(self, path: Path) -> bool:
        return bool(self._events_of(path) & _WRITTEN)

    def saw_only_attributes_change(self, path: Path) -> bool:
        return self._events_of(path) == _ATTRIBUTES_CHANGED and _OVERFLOW not in self._events

    def _events_of(self, path: Path) -> int:
        if path not in self._watches:
            return 0
        with contextlib.suppress(BlockingIOError):
            while events := os.read(self._queue, 4096 * _EVENT.size):
                for watch, mask, _, _ in _EVENT.iter_unpack(events):  # Files' events have no name.
                    self._events[watch] |= mask
        return self._events[self._watches[path]]
