import subprocess
import sys

import pytest

from mtgraph.tools import cpu_time

BUSY = "import time\nwhile time.process_time() < 0.2: pass\nprint(flush=True)\ninput()"


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_child_counts_once_whether_it_runs_or_has_ended():
    before = cpu_time.seconds()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-S", "-c", BUSY], **pipes) as child:
        child.stdout.readline()
        running = cpu_time.seconds() - before
        child.communicate(b"\n")
    assert running > 0.17
    assert -0.03 < cpu_time.seconds() - before - running < 0.17
