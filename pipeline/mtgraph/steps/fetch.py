"""Fetches the source of a toolchain: one revision of a git repository, with its submodules."""

import shutil
import subprocess

from mtgraph.config.settings.fetch import Settings
from mtgraph.errors import TransientError
from mtgraph.steps.job import Job


def run(settings: Settings, job: Job) -> None:
    source = job.outputs / "source"
    source.mkdir()
    for arguments in (
        ["init", "--quiet"],
        ["remote", "add", "origin", settings.repository],
        ["fetch", "--depth=1", "origin", settings.revision],
        ["checkout", "--quiet", settings.revision],
        ["submodule", "update", "--init", "--recursive"],
    ):
        if subprocess.run(["git", *arguments], cwd=source).returncode:
            raise TransientError(
                f"git could not fetch {settings.revision} of {settings.repository}"
            )
    # These differ from one clone to the next.
    shutil.rmtree(source / ".git")
    for link in source.rglob(".git"):
        link.unlink()
