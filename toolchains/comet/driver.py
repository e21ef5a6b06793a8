"""Scores translations with a COMET model."""

import functools
from typing import Any

import comet
import torch

_BATCH_SIZE = 32


def score(checkpoint: str, gpus: int, samples: list[dict[str, str]]) -> list[float]:
    """Each sample has `src` and `mt`, and `ref` if the model takes references.

    COMET's own `predict` would set up a Lightning trainer and its workers for every call.
    """
    device = torch.device("cuda" if gpus else "cpu")
    model = _loaded(checkpoint).to(device)
    scores: list[float] = []
    with torch.no_grad():
        for start in range(0, len(samples), _BATCH_SIZE):
            batch = model.prepare_for_inference(samples[start : start + _BATCH_SIZE])
            scores += model.predict_step(
                model.transfer_batch_to_device(batch, device, 0)
            ).scores.tolist()
    return scores


@functools.cache
def _loaded(checkpoint: str) -> Any:
    return comet.load_from_checkpoint(checkpoint).eval()
