"""Scores pairs with a Bicleaner AI model."""

import functools
import io
import os
from argparse import Namespace
from typing import Any

os.environ["BICLEANER_AI_THREADS"] = os.environ["OMP_NUM_THREADS"]
os.environ["TF_USE_LEGACY_KERAS"] = "1"

from bicleaner_ai import bicleaner_ai_classifier, classify, models

_missing_weights: list[str] = []


def missing_weights(**model: Any) -> list[str]:
    """Returns the weights that the model's files lack, and that are therefore random."""
    _loaded(**model)
    return _missing_weights


def score(pairs: list[list[str]], **model: Any) -> list[float]:
    # A batch is padded to its longest pair, so large batches pay only if their lengths are alike.
    order = sorted(range(len(pairs)), key=lambda index: sum(map(len, pairs[index])))
    output = io.StringIO()
    classify.classify(_loaded(**model), ("\t".join(pairs[index]) for index in order), output)
    scores = dict(zip(order, map(float, output.getvalue().split()), strict=True))
    return [scores[index] for index in range(len(pairs))]


@functools.cache
def _loaded(folder: str, needs_gpu: bool, half_precision: bool, batch_size: int) -> Namespace:
    flags = ["--scol=1", "--tcol=2", "--score_only", "--disable_hardrules", "--offline"]
    flags.append(f"--batch_size={batch_size}")
    if needs_gpu:
        flags.append("--require_gpu")
    if half_precision:
        flags.append("--mixed_precision")
    _watch_loading()
    settings: Namespace = bicleaner_ai_classifier.initialization([os.devnull, "-", folder, *flags])
    if softmax := getattr(settings.clf, "softmax_pos_prob", None):
        # It subtracts the largest logit of 10,000 pairs, after which float16 underflows to 0 / 0.
        settings.clf.softmax_pos_prob = lambda logits: softmax(logits.astype("float64"))
    return settings


@functools.cache
def _watch_loading() -> None:
    """Bicleaner AI is told which weights are missing, but only logs that some are."""
    from_pretrained = models.TFXLMRBicleanerAI.from_pretrained

    def watched(*arguments: Any, **options: Any) -> tuple[Any, dict[str, Any]]:
        model, report = from_pretrained(*arguments, **options)
        _missing_weights[:] = report["missing_keys"]
        return model, report

    models.TFXLMRBicleanerAI.from_pretrained = watched
