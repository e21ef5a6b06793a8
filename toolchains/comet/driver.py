"""Scores translations with a COMET model."""

import functools
from typing import Any

import comet
import torch

_BATCH_SIZE = 32


def needs_references(checkpoint: str, device: str) -> bool:
    return bool(_loaded(checkpoint, device).requires_references())


def score(checkpoint: str, device: str, samples: list[dict[str, str]]) -> list[float]:
    """Each sample has `src` and `mt`, and `ref` if the model takes references.

    COMET's own `predict` would set up a Lightning trainer and its workers for every call.
    """
    model = _loaded(checkpoint, device)
    scores: list[float] = []
    with torch.no_grad():
        for start in range(0, len(samples), _BATCH_SIZE):
            batch = model.prepare_for_inference(samples[start : start + _BATCH_SIZE])
            batch = model.transfer_batch_to_device(batch, model.device, 0)
            scores += model.predict_step(batch).scores.tolist()
    return scores


@functools.cache
def _loaded(checkpoint: str, device: str) -> Any:
    return comet.load_from_checkpoint(checkpoint).eval().to(device)
