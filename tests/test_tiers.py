import os
import subprocess
import sys

import huggingface_hub
import pytest
from huggingface_hub.errors import HfHubHTTPError

from support import tiers
from support.project import REPOSITORY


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
    printed = subprocess.check_output(
        [sys.executable, "-m", "pytest", "-p", "support.tiers", "--quick"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(REPOSITORY / "tests")},
        text=True,
    )
    assert "1 passed, 4 skipped" in printed


def test_the_files_that_start_first_exist():
    names = {path.name for path in (REPOSITORY / "tests").rglob("test_*.py")}
    assert set(tiers.LONGEST_FILES) <= names
