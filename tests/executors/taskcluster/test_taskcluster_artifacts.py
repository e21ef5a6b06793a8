"""Files of any size go up to the double of Taskcluster's storage and come back whole."""

import random

import pytest

from mtgraph.errors import DataError, MtgraphError, TransientError
from mtgraph.executors.taskcluster import artifacts
from mtgraph.executors.taskcluster.client import NotFoundError
from support.cluster.deployment import Deployment

TASK = "Hq3xN0cWTdyJ1Zb7rV5e2A"
EXPIRES = "2099-01-01T00:00:00.000Z"
LIMITS = artifacts.UploadLimits(most_bytes=1000, part_bytes=400, retries=1)


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    services = Deployment(tmp_path_factory.mktemp("deployment")).services
    services.tasks[TASK], services.states[TASK] = {"scopes": [], "expires": EXPIRES}, "running"
    services.most_upload_bytes = LIMITS.most_bytes
    yield services
    services.close()


@pytest.fixture
def upload(services, monkeypatch, tmp_path):
    monkeypatch.setenv("TASKCLUSTER_PROXY_URL", f"{services.url}/proxy/{TASK}")
    uploader = artifacts.Uploader(TASK, services.start_run(TASK), EXPIRES, LIMITS)

    def upload(size):
        (tmp_path / "sent").write_bytes(content := random.Random(size).randbytes(size))
        uploader.upload(tmp_path / "sent", "public/a file")
        return content

    return upload


def download(folder):
    artifacts.download(TASK, "public/a file", folder / "received")
    return (folder / "received").read_bytes()


@pytest.mark.parametrize("size", [0, 1, 1000])
def test_a_file_that_fits_keeps_its_name(services, upload, tmp_path, size):
    content = upload(size)
    assert services.artifacts[TASK] == {"public/a file": content}
    assert download(tmp_path) == content


@pytest.mark.parametrize("size", [1001, 1200, 1201, 4321])
def test_a_larger_file_is_its_parts_in_the_order_of_their_names(services, upload, tmp_path, size):
    services.failing_uploads.append("part-0002")
    content = upload(size)
    stored = sorted(services.artifacts[TASK].items())
    assert b"".join(part for name, part in stored if ".part-" in name) == content
    services.outages.append("part-0003")
    assert download(tmp_path) == content


def test_an_unfinished_upload_cannot_be_taken_for_the_file(services, upload, tmp_path):
    services.failing_uploads += ["part-0003"] * 2
    with pytest.raises(TransientError, match=r"cannot upload public/a file\.part-0003"):
        upload(1500)
    with pytest.raises(NotFoundError, match="cannot fetch public/a file from"):
        download(tmp_path)


def test_damaged_missing_and_later_parts_are_refused(services, upload, tmp_path):
    upload(1500)
    stored = services.artifacts[TASK]
    stored["public/a file.part-0002"] = bytes(400)
    with pytest.raises(TransientError, match="arrived damaged"):
        download(tmp_path)
    del stored["public/a file.part-0002"]
    with pytest.raises(MtgraphError, match="a part of public/a file is missing"):
        download(tmp_path)
    stored["public/a file.parts.json"] = b'{"format": 2}'
    with pytest.raises(DataError, match="upgrade mtgraph"):
        download(tmp_path)
