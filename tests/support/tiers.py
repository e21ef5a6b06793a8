"""A pytest plugin that decides which tests a run includes."""

import contextlib
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

HUB_IS_OFF = "The Hugging Face Hub is off in this run. Mark the test with pytest.mark.downloads."


def pytest_addoption(parser):
    parser.addoption(
        "--downloads",
        action="store_true",
        help="run only the tests that download from the Hugging Face Hub",
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "downloads: the test downloads from the Hugging Face Hub")
    config.addinivalue_line("markers", "slow: the test takes more than about a second")
    if not config.getoption("downloads"):
        stack = contextlib.ExitStack()
        config.add_cleanup(stack.close)
        stack.enter_context(_hub_switched_off())


def pytest_collection_modifyitems(config, items):
    downloading = [item for item in items if item.get_closest_marker("downloads")]
    if config.getoption("downloads"):
        config.hook.pytest_deselected(items=[item for item in items if item not in downloading])
        items[:] = downloading
    else:
        for item in downloading:
            item.add_marker(pytest.mark.skip("it downloads a model; `make test-downloads` runs it"))


class _RefusingHub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(400)
        self.send_header("X-Error-Message", HUB_IS_OFF)
        self.send_header("Content-Length", "0")
        self.end_headers()

    do_HEAD = do_POST = do_GET  # noqa: N815

    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def _hub_switched_off():
    """Points this process and its children at an empty cache and a Hub that refuses everything.

    HF_HUB_OFFLINE would also cut off the tests that serve a Hub of their own. huggingface_hub
    reads these variables when it is imported, so a fixture would set them too late.
    """
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), _RefusingHub) as server,
        tempfile.TemporaryDirectory() as cache,
        pytest.MonkeyPatch.context() as patch,
    ):
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        for name in ("HF_HUB_CACHE", "HF_TOKEN"):
            patch.delenv(name, raising=False)
        patch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        patch.setenv("HF_HOME", cache)
        yield
        server.shutdown()
