"""Checks a run's tools, libraries, keys and GPUs at its start, so that it does not fail later."""

import os
import subprocess
import sys

from mtgraph import extras
from mtgraph.config import toolchains
from mtgraph.errors import UsageError
from mtgraph.history.outcome import Outcome
from mtgraph.tools import api_key, prerequisites


def check(planned: list[Outcome], gpus: tuple[str, ...]) -> None:
    """Raise `UsageError` if a pending task lacks something, or torch cannot use these `gpus`."""
    pending = [outcome.task for outcome in planned if outcome.state == "pending"]
    to_build = {task.step.settings["name"] for task in pending if task.kind == "toolchain"}
    prerequisites.check(
        name for name in toolchains.with_needs(sorted(to_build)) if name in to_build
    )
    for task in pending:
        if task.step.endpoint:
            api_key.read(task.step.endpoint.key_variable)
        if absent := [
            name for name, version in task.step.environment.items() if version == "absent"
        ]:
            raise UsageError(extras.lacking(task.label, absent))
    steps = (task.step for task in pending if task.step.resources.gpus != "none")
    if gpus and any("torch" in step.environment for step in steps):
        _try_gpus(gpus)


def _try_gpus(gpus: tuple[str, ...]) -> None:
    """Try them in a process of its own, so that the runner keeps none of their memory."""
    result = subprocess.run(
        [sys.executable, "-P", "-m", "mtgraph.models.gpu_check", str(len(gpus))],
        env=os.environ | {"CUDA_VISIBLE_DEVICES": ",".join(gpus)},
        capture_output=True,
        text=True,
        check=False,
    )
    if result.returncode:
        last_line = result.stderr.strip().rpartition("\n")[2]
        raise UsageError(result.stdout.strip() or f"torch cannot try the GPUs: {last_line}")
