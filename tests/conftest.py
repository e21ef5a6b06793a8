import os
from pathlib import Path

import pytest
from hypothesis import settings

pytest.register_assert_rewrite("support")

from support.project import Project  # noqa: E402

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory):
    """Keeps the tests away from the user's cache and deployment, and from each other's cores."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("OMP_NUM_THREADS", "1")
        for name in [name for name in os.environ if name.startswith(("TASKCLUSTER_", "TASK_ID"))]:
            patch.delenv(name)  # when the tests are themselves a task
        yield


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "project"
    folder.mkdir()
    return Project(folder)


@pytest.fixture(scope="session")
def public_data():
    if not (folder := os.environ.get("MTGRAPH_TEST_DATA")):
        pytest.skip("MTGRAPH_TEST_DATA is not set")
    return Path(folder).resolve() / "data"
