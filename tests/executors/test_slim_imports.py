import subprocess
import sys

import pytest

START = """
import sys
from mtgraph.executors import slim_imports
slim_imports.for_modules([{module!r}])
import {module}
assert {unwanted!r} not in sys.modules
"""


@pytest.mark.parametrize(
    ("module", "unwanted", "later"),
    [
        ("mtgraph.training.engines.torch", "transformers", "from torchmetrics import MeanMetric"),
        ("mtgraph.inference.decoders.native", "torch", "import torch"),
    ],
)
def test_a_step_starts_without_a_library_that_it_can_still_get(module, unwanted, later):
    subprocess.run([sys.executable, "-c", START.format(**locals()) + later], check=True)
