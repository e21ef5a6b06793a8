"""A repository, with the double of all the services that it needs on Taskcluster."""

import json
import shutil
import subprocess

from typer.testing import CliRunner

from mtgraph.cli.main import app
from support.cluster.github import GitHub
from support.cluster.roles import REPOSITORY_URL
from support.cluster.services import Services
from support.cluster.treeherder import Treeherder
from support.cluster.worker import Worker
from support.project import REPOSITORY


def printed(url, checkout, *arguments):
    """Returns the output of `mtgraph deployment`."""
    command = ["deployment", f"--repository={url}", f"--checkout={checkout}", *arguments]
    result = CliRunner().invoke(app, command, catch_exceptions=False)
    return json.loads(result.stdout)


class Deployment(Worker, GitHub, Treeherder):
    """Its repository is a copy of this one. It holds what `mtgraph deployment` prints, no more."""

    def __init__(self, folder, url=REPOSITORY_URL, trust_domain="mtgraph"):
        self.folder, self.repository_url = folder, url
        self.repository = folder / "repository"
        for name in ("pipeline", "taskcluster", "docker", "configs", "toolchains"):
            ignore = shutil.ignore_patterns("__pycache__")
            shutil.copytree(REPOSITORY / name, self.repository / name, ignore=ignore)
        for name, key in [
            (".taskcluster.yml", "trustDomain"),
            ("taskcluster/config.yml", "trust-domain"),
        ]:
            text = (REPOSITORY / name).read_text()
            changed = text.replace(f"{key}: mtgraph", f"{key}: {trust_domain}")
            (self.repository / name).write_text(changed)
        self.git("init", "--initial-branch=main")
        self.base = self.commit()

        self.services = Services()
        resources = printed(url, self.repository, f"--root-url={self.services.url}")
        self.services.install(resources)
        self.services.clients["maintainer"] = [f"assume:project:{trust_domain}:maintainer"]
        Worker.__init__(self)
        GitHub.__init__(self)
        Treeherder.__init__(self, resources["treeherder"])

    def git(self, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        command = ["git", *identity, *arguments]
        return subprocess.check_output(command, cwd=self.repository, text=True).strip()

    def commit(self, branch="main"):
        self.git("checkout", "--quiet", "-B", branch)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message=Change")
        return self.git("rev-parse", "HEAD")

    def created_by(self, task_id):
        """Ids by label."""
        return {
            task["tags"]["label"]: id_
            for id_, task in self.services.tasks.items()
            if task["extra"].get("parent") == task_id and "label" in task["tags"]
        }

    def pretend_completed(self, task_ids):
        for task_id in task_ids:
            self.services.complete(task_id)
