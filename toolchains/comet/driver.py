"""Scores translations with a COMET model."""

import contextlib
import functools
import os
from pathlib import Path
from typing import Any

import comet
import torch

_BATCH_SIZE = 32

# Older checkpoints hold other objects than tensors, which torch refuses unless it is told. COMET
# has no argument for that. The model is pinned or the user's own, and this process is apart.
os.environ["TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"] = "1"


def missing_weights(checkpoint: str, device: str) -> list[str]:
    """Returns the parameters that the checkpoint lacks, and that are therefore random."""
    model = _loaded(checkpoint, device)
    return [name for name, _ in model.named_parameters() if name not in model.checkpoint_keys]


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
    comet.models.CometModel.on_load_checkpoint = _remember_keys
    path = Path(checkpoint).absolute()
    # transformers takes a folder before a name on the Hub, so from within `encoders/` it finds
    # the tokenizer and the config that were fetched beforehand.
    encoders = path.parents[1] / "encoders"
    with contextlib.chdir(encoders) if encoders.is_dir() else contextlib.nullcontext():
        return comet.load_from_checkpoint(path).eval().to(device)


def _remember_keys(model: Any, checkpoint: dict[str, Any]) -> None:
    model.checkpoint_keys = set(checkpoint["state_dict"])
