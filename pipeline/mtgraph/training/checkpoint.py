"""Saves all that training depends on, so that a killed run ends as an undisturbed one would."""

import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import safetensors.torch
import torch
from lightning import Callback, LightningModule, Trainer
from torch import Tensor

from mtgraph.training.batches import Place
from mtgraph.training.callbacks import KeepBest
from mtgraph.training.module import Teacher

_PER_RUN = 20
_MOST_SECONDS_BETWEEN = 600


class _Progress(msgspec.Struct):
    place: Place
    updates: int
    tokens_seen: int
    best_cross_entropy: float


class Checkpoint(Callback):
    """One file, replaced in one step. `start` is where in the data to go on."""

    def __init__(self, folder: Path, teacher: Teacher, best: KeepBest) -> None:
        self._path, self._teacher, self._best = folder / "training.safetensors", teacher, best
        self._loaded: dict[str, Tensor] = {}
        self.start = Place(epoch=0, batch=0)
        if self._path.exists():
            self._load()
        self._saved_at = teacher.tokens_seen, time.monotonic()

    def _load(self) -> None:
        self._loaded = safetensors.torch.load(self._path.read_bytes())
        progress = msgspec.msgpack.decode(self._loaded["progress"].numpy().data, type=_Progress)
        self.start, self._best.cross_entropy = progress.place, progress.best_cross_entropy
        self._teacher.updates, self._teacher.tokens_seen = progress.updates, progress.tokens_seen
        self._teacher.model.load_state_dict(self._under("model"))
        self._best.weights = {name: array.numpy() for name, array in self._under("best").items()}

    def on_train_start(self, trainer: Trainer, module: LightningModule) -> None:
        """The rest of it: only now is there an optimiser, and a device."""
        if not self._loaded:
            return
        parameters = dict(module.named_parameters())
        for key, tensor in self._under("optimizer").items():
            name, part = key.split("/")
            trainer.optimizers[0].state[parameters[name]][part] = tensor.to(module.device).clone()
        _generator(module.device).set_state(self._loaded["random"])
        self._loaded = {}

    def _under(self, group: str) -> dict[str, Tensor]:
        parts = ((key.partition("/"), tensor) for key, tensor in self._loaded.items())
        return {name: tensor for (first, _, name), tensor in parts if first == group}

    def on_train_batch_end(
        self, trainer: Trainer, module: LightningModule, outputs: Any, batch: Any, index: int
    ) -> None:
        teacher, (tokens, moment) = self._teacher, self._saved_at
        is_due = (
            teacher.tokens_seen - tokens >= teacher.total_tokens / _PER_RUN
            or time.monotonic() - moment >= _MOST_SECONDS_BETWEEN
        )
        if is_due and not trainer.is_last_batch:  # an empty rest of an epoch would go unvalidated
            skipped = 0 if trainer.current_epoch else self.start.batch
            place = Place(self.start.epoch + trainer.current_epoch, skipped + index + 1)
            self._save(dict(self._tensors(trainer, place)))
            self._saved_at = teacher.tokens_seen, time.monotonic()

    def _tensors(self, trainer: Trainer, place: Place) -> Iterator[tuple[str, Tensor]]:
        teacher, best = self._teacher, self._best
        progress = _Progress(place, teacher.updates, teacher.tokens_seen, best.cross_entropy)
        yield "progress", torch.tensor(list(msgspec.msgpack.encode(progress)), dtype=torch.uint8)
        yield "random", _generator(teacher.device).get_state()
        yield from ((f"model/{name}", value) for name, value in teacher.model.state_dict().items())
        yield from ((f"best/{name}", torch.tensor(array)) for name, array in best.weights.items())
        for name, parameter in teacher.named_parameters():
            for part, tensor in trainer.optimizers[0].state.get(parameter, {}).items():
                yield f"optimizer/{name}/{part}", tensor

    def _save(self, tensors: dict[str, Tensor]) -> None:
        draft = self._path.with_suffix(".draft")
        with draft.open("wb") as file:
            file.write(safetensors.torch.save(tensors))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self._path)


def _generator(device: torch.device) -> torch.Generator:
    """The one that dropout draws from."""
    if device.type == "cuda":
        return torch.cuda.default_generators[device.index]
    return torch.default_generator
