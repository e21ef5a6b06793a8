"""Slurm's own commands. `sacct` is not among them: it needs a database that not all sites have."""

import functools
import os
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mtgraph.errors import MtgraphError, UsageError

_ENDED = {
    *("BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED"),
    *("NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"),
}
# With these, users choose what those commands show and act on.
_PREFERENCES = ("SQUEUE_", "SCANCEL_", "SINFO_")
# sbatch names the limit that a job would exceed; see Slurm's src/common/job_state_reason.c.
_OWN_LIMITS = "AssocMaxSubmitJobLimit|QOSMaxSubmitJobPerUserLimit"
# These count the jobs of others too. The last two are MaxJobCount, in new and in old versions.
_SHARED_LIMITS = (
    "AssocGrpSubmitJobsLimit|QOSGrpSubmitJobsLimit|MaxSubmitJobsPerAccount"
    "|MaxJobCount|temporarily unable to accept job"
)
_NO_ANSWER = "Unable to contact slurm controller|Socket timed out"


class NoAnswerError(MtgraphError):
    """The controller is down or busy. It may yet have done what was asked."""


class QueueFullError(MtgraphError):
    """Slurm takes no more jobs until some have ended. The message is the name of the limit."""

    @property
    def counts_only_own_jobs(self) -> bool:
        return bool(re.fullmatch(_OWN_LIMITS, str(self)))


@dataclass(frozen=True)
class Job:
    id: str
    state: str
    label: str
    run: str
    reason: str  # why it waits

    @property
    def is_active(self) -> bool:
        return self.state not in _ENDED

    @property
    def may_succeed(self) -> bool:
        return self.is_active or self.state == "COMPLETED"


@dataclass(frozen=True)
class Partition:
    cores: int  # of its largest node
    has_gpus: bool


def submit(label: str, run: str, options: Sequence[str], script: str) -> str:
    """Returns the job's id. Its name is how `jobs` knows it."""
    try:
        answer = _call("sbatch", *options, f"--job-name={label}@{run}", "--parsable", stdin=script)
    except MtgraphError as error:
        if limit := re.search(f"{_OWN_LIMITS}|{_SHARED_LIMITS}", str(error)):
            raise QueueFullError(limit[0]) from None
        raise
    return answer.split()[-1].partition(";")[0]


def literal(path: Path) -> str:
    """Escapes a path for Slurm's file name patterns, where `%` is special without a backslash."""
    text = str(path)
    return text.replace("\\", "\\\\") if "\\" in text else text.replace("%", "%%")


def jobs(user: int) -> list[Job]:
    """Returns this user's mtgraph jobs, oldest first. Slurm forgets one soon after its end."""
    options = ["--all", f"--user={user}", "--states=all", "--sort=i"]
    listing = _call("squeue", "--noheader", *options, "--format=%i %T %j %r")
    rows = re.findall(r"^(\d+) (\w+) (\S+)@(\S+) (.*)$", listing, re.MULTILINE)
    return [Job(*row) for row in rows]


def has_jobs(user: int) -> bool:
    """Tells whether any job of this user waits or runs, be it mtgraph's or not."""
    return bool(_call("squeue", "--noheader", "--all", f"--user={user}", "--format=%i").strip())


def was_preempted(job: str) -> bool:
    return bool(re.search(r"PreemptTime=\d", _call("scontrol", "show", "job", job)))


def release(ids: Sequence[str]) -> None:
    if not ids:
        return
    try:
        _call("scontrol", "release", ",".join(ids))
    except MtgraphError:  # it also complains of jobs that it has released but cannot start yet
        if any(job.id in ids and job.reason.startswith("JobHeld") for job in jobs(os.getuid())):
            raise


def requeue(job: str) -> None:
    _call("scontrol", "requeue", job)


def cancel(ids: Sequence[str]) -> None:
    if ids:
        _call("scancel", "--quiet", *ids)


@functools.cache
def partition(name: str | None) -> Partition | None:
    """Describes the named partitions, with commas between, or else the default one."""
    listing = _call("sinfo", "--noheader", "--all", "--exact", "--format=%P %c %G")
    rows = [
        (int(cores), "gpu" in resources)
        for shown, cores, resources in re.findall(r"^(\S+) (\d+)\S* (.*)$", listing, re.MULTILINE)
        if (shown.rstrip("*") in name.split(",") if name else shown.endswith("*"))
    ]
    return Partition(max(c for c, _ in rows), any(gpus for _, gpus in rows)) if rows else None


def _call(*command: str, stdin: str = "") -> str:
    try:
        done = subprocess.run(
            command,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            env={k: v for k, v in os.environ.items() if not k.startswith(_PREFERENCES)},
            start_new_session=True,  # Ctrl-C is for us to act on
            check=False,
        )
    except FileNotFoundError:
        raise UsageError(
            f"there is no {command[0]} here; is this a node of a Slurm cluster?"
        ) from None
    if done.returncode:
        failure = NoAnswerError if re.search(_NO_ANSWER, done.stderr) else MtgraphError
        raise failure(done.stderr.strip() or f"{command[0]} failed")
    return done.stdout
