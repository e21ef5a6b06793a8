"""Work directories as real machines have them: deep, on a network file system, or full."""

import contextlib
import os
import shutil
import subprocess
import textwrap

import pytest

from support.faults import UNSHARE
from support.project import until


def deep_folder(parent, length=200):
    """Makes a folder whose path has at least this many characters."""
    folder = parent / ("d" * max(1, length - len(str(parent)) - 1))
    folder.mkdir()
    return folder


@contextlib.contextmanager
def like_nfs(parent):
    """Yields a deep folder on a bindfs mount, where an open file cannot really be removed."""
    if not shutil.which("bindfs"):
        pytest.skip("bindfs is not installed")
    (backing := parent / "backing").mkdir()
    mount = deep_folder(parent)
    command = ["bindfs", "-f", "--no-allow-other", backing, mount]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as daemon:
        try:
            until(lambda: mount.is_mount() or daemon.poll() is not None, 30)
            if not mount.is_mount():
                pytest.skip(f"FUSE cannot be used here: {daemon.stderr.read().strip()}")
            yield mount
        finally:
            daemon.terminate()  # upon which it unmounts


def with_small_disk(project, folder, size, *command, free=None):
    """Runs a command for which `folder` is an empty disk of `size` bytes, or has `free` left."""
    if subprocess.run([*UNSHARE, "true"], check=False).returncode:
        pytest.skip("this machine allows no user namespaces, so there is no disk to fill")
    folder.mkdir(parents=True, exist_ok=True)
    filled = 0 if free is None else size - free
    script = (
        f'mount -t tmpfs -o size={size} small "$0" && head -c {filled} /dev/zero >"$0/filler" '
        '&& exec "$@"'
    )
    return subprocess.run(
        [*UNSHARE, "sh", "-c", script, folder, *command],
        cwd=project.folder,
        env=os.environ | project.env,
        capture_output=True,
        text=True,
        check=False,
    )


def before_step(project, kind, code):
    """Runs `code` in the process of each step of that kind, just before the step itself.

    The code sees the step's `job`. What it binds to a name stays alive until the process ends.
    """
    (hooks := project.folder / "hooks").mkdir(exist_ok=True)
    (hooks / "sitecustomize.py").write_text(
        "import sys\n"
        f"if sys.orig_argv[4:6] == ['step', {kind!r}]:\n"
        f"    from mtgraph.steps import {kind.replace('-', '_')} as step\n"
        "    def run(settings, job, run=step.run):\n"
        f"        exec({textwrap.dedent(code)!r}, vars(sys.modules[__name__]) | {{'job': job}},"
        " sys.__dict__.setdefault('kept', {}))\n"
        "        run(settings, job)\n"
        "    step.run = run\n"
    )
    project.env["PYTHONPATH"] = str(hooks)
