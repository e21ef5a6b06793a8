"""A real Slurm of one node, with its own munge, on loopback and as the present user."""

import contextlib
import getpass
import os
import shutil
import socket
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from support.project import until

_PATH = f"{os.environ['PATH']}:/usr/sbin"
_PROGRAMS = ("munged", "slurmctld", "slurmd", "sbatch")
_CONFIG = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
# A requeued job waits for as long as its credential lasts.
AuthInfo=socket={folder}/munge.socket,cred_expire=5
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1,bf_interval=1
SlurmdParameters=config_overrides
KillWait=5
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
GresTypes=gpu
NodeName={host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
# A second node that never comes up, so that jobs for it stay in the queue.
NodeName=absent NodeAddr=127.0.0.1 Port={ports[2]} CPUs=16 RealMemory=8000 \
    Gres=gpu:a100:2 State=DOWN
PartitionName=main Nodes={host} Default=YES
PartitionName=cheap Nodes={host} PreemptMode=CANCEL
PartitionName=urgent Nodes={host} PriorityTier=2
PartitionName=gpu Nodes=absent
"""

# Limits on submitted jobs need an accounting database. This stands before the real sbatch, and
# refuses as `acct_policy_validate` makes it in Slurm's src/slurmctld/job_mgr.c.
_LIMITED_SBATCH = """#!/bin/sh
if [ "$(squeue --noheader | wc -l)" -ge {most} ]; then
  echo "sbatch: error: AssocMaxSubmitJobLimit" >&2
  echo "sbatch: error: Batch job submission failed: Job violates accounting/QOS policy \
(job submit limit, user's size and/or time limits)" >&2
  exit 1
fi
exec {sbatch} "$@"
"""


def limit_submitted_jobs(project, most):
    """From now on, the project's commands meet `MaxSubmitJobs=most`."""
    (folder := project.folder / "bin").mkdir(exist_ok=True)
    (folder / "sbatch").write_text(_LIMITED_SBATCH.format(most=most, sbatch=shutil.which("sbatch")))
    (folder / "sbatch").chmod(0o755)
    project.env["PATH"] = f"{folder}:{os.environ['PATH']}"


def is_installed():
    return all(shutil.which(program, path=_PATH) for program in _PROGRAMS)


@dataclass
class Slurm:
    env: dict

    def call(self, *command):
        return subprocess.check_output(command, env=os.environ | self.env, text=True)

    def jobs(self, states="PENDING,RUNNING,COMPLETING"):
        """Ids by the label of their task; the latest of each."""
        listing = self.call("squeue", "-h", f"--states={states}", "--sort=i", "--format=%j %i")
        return {line.partition("@")[0]: line.split()[-1] for line in listing.splitlines()}

    def show(self, job):
        return self.call("scontrol", "show", "job", job)

    def clear(self):
        self.call("scancel", f"--user={getpass.getuser()}")
        until(lambda: not self.jobs())


@contextlib.contextmanager
def running():
    with contextlib.ExitStack() as stack:
        # Not pytest's: the path of a socket must be short.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        host = socket.gethostname().partition(".")[0]
        config = _CONFIG.format(host=host, ports=_free(3), user=getpass.getuser(), folder=folder)
        (folder / "slurm.conf").write_text(config)
        (folder / "munge.key").write_bytes(os.urandom(128))
        (folder / "munge.key").chmod(0o600)
        for name in ("state", "spool"):
            (folder / name).mkdir()
        slurm = Slurm({"SLURM_CONF": str(folder / "slurm.conf")})

        def start(*command):
            log = stack.enter_context((folder / f"{command[0]}.log").open("w"))
            env = os.environ | slurm.env | {"PATH": _PATH}
            daemon = stack.enter_context(subprocess.Popen(command, env=env, stdout=log, stderr=log))
            stack.callback(daemon.terminate)

        files = {"socket": "socket", "key-file": "key", "pid-file": "pid", "seed-file": "seed"}
        start("munged", "-F", "--force", *(f"--{k}={folder}/munge.{v}" for k, v in files.items()))
        until((folder / "munge.socket").exists, 20)
        start("slurmctld", "-D")
        start("slurmd", "-D", "-N", host)
        until(lambda: "idle" in slurm.call("sinfo", "-h", "--partition=main", "--format=%T"), 30)
        stack.callback(slurm.clear)
        yield slurm


def _free(count):
    with contextlib.ExitStack() as stack:
        bound = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [server.getsockname()[1] for server in bound]
