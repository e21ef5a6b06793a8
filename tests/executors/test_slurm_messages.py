"""Reads what Slurm writes to a job's output, as its versions word it."""

from types import SimpleNamespace

import pytest

from mtgraph.executors.slurm.monitor import cause_of_loss

CANCELLED = "error: *** JOB 7 ON classroom1 CANCELLED AT 2026-01-02T03:04:05"


# See src/common/log.c, src/slurmd/slurmstepd/req.c and task_cgroup_memory.c in Slurm's source.
@pytest.mark.parametrize(
    "prefix", ["slurmstepd: ", "slurmstepd-classroom1: ", "[2026-01-02T03:04:05.678] ", ""]
)
@pytest.mark.parametrize(
    ("message", "meaning"),
    [
        (f"{CANCELLED} DUE TO TIME LIMIT ***", "raise slurm.kinds.vocab.time"),
        (
            "error: Detected 1 oom-kill event(s) in StepId=7.batch.",
            "raise slurm.kinds.vocab.memory",
        ),
        ("error: Detected 2 oom_kill events in StepId=7.batch.", "raise slurm.kinds.vocab.memory"),
        (f"{CANCELLED} DUE to SIGNAL Terminated ***", "DUE to SIGNAL Terminated ***"),
    ],
)
def test_the_last_message_tells_why_a_job_was_lost(tmp_path, prefix, message, meaning):
    requeued = f"{prefix}{CANCELLED} DUE TO JOB REQUEUE ***"
    (output := tmp_path / "out").write_text(
        f"{requeued}\n{prefix}{message}\nerror: stopped by Slurm\n"
    )
    assert cause_of_loss(SimpleNamespace(kind="vocab"), output).endswith(meaning)
