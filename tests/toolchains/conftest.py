import os

import platformdirs
import pytest

from mtgraph.config import toolchains
from mtgraph.tools.tool import Tool
from support.project import Project

_USERS_CACHE = platformdirs.user_cache_path()


@pytest.fixture(scope="session", autouse=True)
def _kept_builds(_isolated):
    """Unlike the other tests, these keep what they build, in the user's own cache."""
    os.environ["XDG_CACHE_HOME"] = str(_USERS_CACHE)


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """Builds a toolchain through the graph, and returns it as a step would see it."""

    def build(name):
        project = Project(tmp_path_factory.mktemp(name))
        project.configure(["pypi_unused==1"], toolchains=[name])
        (project.folder / "built").mkdir()
        tasks = project.run("--target", "toolchain")
        for task in tasks:
            link = project.folder / "built" / task["label"].removeprefix("toolchain-")
            link.symlink_to(tasks.output_of(task) / "toolchain")
        if driver := toolchains.file_of(name, "driver.py"):
            (project.folder / "driver.py").symlink_to(driver)
        return Tool(project.folder)

    return build
