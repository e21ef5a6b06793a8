import os

import pytest
import torch

from support import training


@pytest.fixture(scope="session", autouse=True)
def _needs_a_gpu():
    if not torch.cuda.is_available():
        refuse = pytest.fail if os.environ.get("MTGRAPH_REQUIRE_GPU") else pytest.skip
        refuse(f"torch {torch.__version__} can use no GPU here")


@pytest.fixture(scope="session")
def inputs(tmp_path_factory):
    return training.write_inputs(tmp_path_factory.mktemp("inputs"))
