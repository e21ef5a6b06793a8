import json

import pytest

from releases import archives, driving


@pytest.fixture(scope="session", params=archives.RELEASES, ids=lambda folder: folder.name)
def release(request):
    """The folder with one release's samples."""
    return request.param


@pytest.fixture(scope="session")
def recorded(release):
    """What that release said of its own project, models and interface."""
    return {path.stem: json.loads(path.read_bytes()) for path in release.glob("*.json")}


@pytest.fixture
def stored(release, tmp_path):
    """A fresh copy of the project that the release left."""
    return driving.stored_project(release, tmp_path / "stored")
