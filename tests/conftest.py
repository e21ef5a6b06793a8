import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["OMP_NUM_THREADS"] = "1"  # before torch is imported: tests run side by side
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each subprocess would compile mtgraph anew
pytest.register_assert_rewrite("support")

from support import s3 as s3_server  # noqa: E402
from support.project import Project  # noqa: E402

pytest_plugins = ["support.tiers"]

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory):
    """Keeps the tests away from the user's cache and deployment."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        if "HF_HOME" not in os.environ:  # with --downloads, a model is downloaded only once
            patch.setenv("HF_HOME", str(Path.home() / ".cache/huggingface"))
        for name in [name for name in os.environ if name.startswith(("TASKCLUSTER_", "TASK_ID"))]:
            patch.delenv(name)  # when the tests are themselves a task
        yield


@pytest.fixture(autouse=True)
def _subnormal_floats():
    """A step that ran in this process has turned them off, and Hypothesis needs them."""
    yield
    if torch := sys.modules.get("torch"):
        torch.set_flush_denormal(False)


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "project"
    folder.mkdir()
    return Project(folder)


@pytest.fixture
def s3(tmp_path):
    if not shutil.which("rclone"):
        pytest.skip("rclone is not installed")
    with s3_server.serving(tmp_path / "s3") as environment:
        yield environment


@pytest.fixture(scope="session")
def public_data():
    if not (folder := os.environ.get("MTGRAPH_TEST_DATA")):
        pytest.skip("MTGRAPH_TEST_DATA is not set")
    return Path(folder).resolve() / "data"
