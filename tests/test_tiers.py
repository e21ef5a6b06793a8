import os
import subprocess
import sys
import time

import huggingface_hub
import pytest
from huggingface_hub.errors import HfHubHTTPError

from support import tiers
from support.project import REPOSITORY


def run_tests(folder, *options):
    return subprocess.check_output(
        [sys.executable, "-m", "pytest", "-p", "support.tiers", *options],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(REPOSITORY / "tests"), "PYTEST_ADDOPTS": ""},
        text=True,
    )


def test_a_download_fails_in_a_test_that_is_not_marked():
    with pytest.raises(HfHubHTTPError, match=tiers.HUB_IS_OFF):
        huggingface_hub.model_info("google-t5/t5-small")


def test_a_quick_run_skips_what_is_slow_and_nothing_else(tmp_path):
    (tmp_path / "test_file.py").write_text("import torch\n")
    (tmp_path / "test_some.py").write_text(
        "import subprocess, sys, pytest\n"
        "def test_plain(): subprocess.run(['true'])\n"
        "def test_python(): subprocess.run([sys.executable, '-V'])\n"
        "def test_torch(): from torch.nn import Linear\n"
        "@pytest.mark.slow\n"
        "def test_marked(): pass\n"
    )
    assert "1 passed, 4 skipped" in run_tests(tmp_path, "--quick")


def test_a_deadline_skips_only_the_long_tests_that_would_pass_it(tmp_path):
    (tmp_path / "test_some.py").write_text(
        "import pytest\n"
        "def test_plain(): pass\n"
        "@pytest.mark.long(minutes=1)\n"
        "def test_fits(): pass\n"
        "@pytest.mark.long(minutes=60)\n"
        "def test_does_not_fit(): pass\n"
    )
    assert "3 passed" in run_tests(tmp_path)
    assert "2 passed, 1 skipped" in run_tests(tmp_path, f"--finish-by={int(time.time()) + 1800}")
    assert "1 passed, 2 skipped" in run_tests(tmp_path, "--finish-by=0")


def test_the_files_that_start_first_exist():
    names = {path.name for path in (REPOSITORY / "tests").rglob("test_*.py")}
    assert set(tiers.LONGEST_FILES) <= names
