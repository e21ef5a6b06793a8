"""A pytest plugin that decides which tests a run includes."""

import contextlib
import os
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

HUB_IS_OFF = "The Hugging Face Hub is off in this run. Mark the test with pytest.mark.downloads."
_SLOW_LIBRARIES = {"ctranslate2", "lightning", "torch", "transformers"}
# Each of these keeps a worker busy for minutes, so none may be the last to start.
LONGEST_FILES = [
    "test_taskcluster_runs.py",
    "test_pipeline.py",
    "test_release_samples.py",
    "test_pretrained.py",
    "test_gate.py",
    "test_rl.py",
    "test_training.py",
    "test_taskcluster_buttons.py",
    "test_taskcluster_graphs.py",
]


def pytest_addoption(parser):
    parser.addoption(
        "--quick",
        action="store_true",
        help="skip each test that imports torch, starts Python, or is marked as slow",
    )
    parser.addoption(
        "--downloads",
        action="store_true",
        help="run only the tests that download from the Hugging Face Hub",
    )
    parser.addoption(
        "--finish-by",
        type=int,
        metavar="UNIX_TIME",
        help="skip each test that is marked as long and would not have ended by then",
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "downloads: the test downloads from the Hugging Face Hub")
    config.addinivalue_line("markers", "slow: the test takes more than about a second")
    config.addinivalue_line("markers", "long(minutes): the test may take that long on a slow core")
    if not config.getoption("downloads"):
        stack = contextlib.ExitStack()
        config.add_cleanup(stack.close)
        stack.enter_context(_hub_switched_off())
    if config.getoption("quick"):
        sys.addaudithook(_skip_what_is_slow)


def pytest_collection_modifyitems(config, items):
    ranks = {name: rank for rank, name in enumerate(LONGEST_FILES)}
    items.sort(key=lambda item: ranks.get(item.path.name, len(ranks)))
    if config.getoption("quick"):
        for item in items:
            if item.get_closest_marker("slow"):
                item.add_marker(pytest.mark.skip("it is marked as slow"))
    downloading = [item for item in items if item.get_closest_marker("downloads")]
    if config.getoption("downloads"):
        config.hook.pytest_deselected(items=[item for item in items if item not in downloading])
        items[:] = downloading
    else:
        for item in downloading:
            item.add_marker(pytest.mark.skip("it downloads a model; `make test-downloads` runs it"))


@pytest.hookimpl(tryfirst=True)  # before the fixtures, which may take most of the time
def pytest_runtest_setup(item):
    deadline, long = item.config.getoption("finish_by"), item.get_closest_marker("long")
    if deadline is not None and long and time.time() + 60 * long.kwargs["minutes"] > deadline:
        pytest.skip(f"NOT RUN, for lack of time: {item.nodeid}")


def _skip_what_is_slow(event, arguments):
    """Skips the current test, or the file being collected, just before it does something slow.

    Python calls this for each import and each new process, so no test needs a marker for them.
    """
    if event == "import" and arguments[0].partition(".")[0] in _SLOW_LIBRARIES:
        reason = "it imports torch"
    elif event == "subprocess.Popen" and _starts_python(arguments[1]):
        reason = "it starts Python"
    else:
        return
    pytest.skip(reason, allow_module_level=True)


def _starts_python(command):
    """Python may follow a wrapper such as `unshare`, or be behind a script such as `mtgraph`."""
    programs = Path(sys.executable).parent
    return any(Path(os.fsdecode(word)).parent == programs for word in command)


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
