"""Measures the processor time of this process together with those that it started."""

import contextlib
import os
import time
from collections import defaultdict
from pathlib import Path


def seconds() -> float:
    """Return the time used so far. Without Linux's /proc, a child counts only once it has ended."""
    ended = os.times()
    return time.process_time() + ended.children_user + ended.children_system + _of_running()


def _of_running() -> float:
    children = defaultdict[int, list[tuple[int, int]]](list)
    for path in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError, IndexError):  # The process has ended meanwhile.
            # proc_pid_stat(5): after the name come the state and the parent, and later four times.
            fields = (path / "stat").read_bytes().rpartition(b")")[2].split()
            children[int(fields[1])].append((int(path.name), sum(map(int, fields[11:15]))))
    ticks, parents = 0, [os.getpid()]
    while parents:
        for child, own in children.pop(parents.pop(), []):
            ticks += own
            parents.append(child)
    return ticks / os.sysconf("SC_CLK_TCK")
