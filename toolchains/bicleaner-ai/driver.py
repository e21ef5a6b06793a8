"""Scores pairs with a Bicleaner AI model."""

import functools
import io
import os
from argparse import Namespace

os.environ["BICLEANER_AI_THREADS"] = os.environ["OMP_NUM_THREADS"]
os.environ["TF_USE_LEGACY_KERAS"] = "1"

from bicleaner_ai import bicleaner_ai_classifier, classify


def score(folder: str, gpus: int, pairs: list[list[str]]) -> list[float]:
    output = io.StringIO()
    classify.classify(_loaded(folder, gpus), (f"{src}\t{trg}" for src, trg in pairs), output)
    return [float(value) for value in output.getvalue().split()]


@functools.cache
def _loaded(folder: str, gpus: int) -> Namespace:
    flags = ["--scol=1", "--tcol=2", "--score_only", "--disable_hardrules", "--offline"]
    flags += ["--require_gpu"] if gpus else []
    settings: Namespace = bicleaner_ai_classifier.initialization([os.devnull, "-", folder, *flags])
    return settings
