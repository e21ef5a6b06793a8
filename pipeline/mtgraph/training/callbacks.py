"""What watches training from outside the module."""

import math
from typing import Any

import torch
from lightning import Callback, LightningModule, Trainer

from mtgraph.config.settings.train import Criterion
from mtgraph.events import Events
from mtgraph.training import snapshot
from mtgraph.training.criterion import merit
from mtgraph.training.divergence import DivergedError
from mtgraph.training.module import Teacher
from mtgraph.training.snapshot import Tensors

_UPDATES_BETWEEN_POINTS = 50


class AfterUpdate(Callback):
    """Lightning's hooks come after each pass. `updated` comes after each update."""

    def __init__(self, teacher: Teacher) -> None:
        self.teacher = teacher
        self._updates = 0

    def on_train_batch_start(self, *_: Any) -> None:
        self._updates = self.teacher.progress.updates

    def on_train_batch_end(self, trainer: Trainer, *_: Any) -> None:
        if self.teacher.progress.updates > self._updates:
            self.updated(trainer)

    def updated(self, trainer: Trainer) -> None:
        raise NotImplementedError

    @property
    def parameters(self) -> Tensors:
        return dict(self.teacher.network.named_parameters())


class Report(AfterUpdate):
    """Writes the events, and keeps the curve."""

    def __init__(self, teacher: Teacher, events: Events) -> None:
        super().__init__(teacher)
        self._events = events

    def updated(self, trainer: Trainer) -> None:
        teacher, progress = self.teacher, self.teacher.progress
        if not trainer.is_global_zero:
            return
        done = round(min(1.0, teacher.share_done) * teacher.total_tokens)
        self._events.progress("training", done, teacher.total_tokens)
        if progress.updates % _UPDATES_BETWEEN_POINTS == 0 or progress.ended_by:
            teacher.read_back()
            loss = progress.recent_loss / progress.recent_tokens
            progress.recent_loss, progress.recent_tokens = 0.0, 0
            self._add(loss=loss, learning_rate=trainer.optimizers[0].param_groups[0]["lr"])

    def on_validation_end(self, trainer: Trainer, module: LightningModule) -> None:
        if trainer.is_global_zero and not trainer.sanity_checking:
            scores = self.teacher.scores.items()
            self._add(**{f"validation_{name.replace('-', '_')}": value for name, value in scores})

    def _add(self, **values: float) -> None:
        progress = self.teacher.progress
        progress.curve.append({"step": progress.updates, **values})
        self._events.metrics(progress.updates, **values)


class Average(AfterUpdate):
    """An exponential moving average of the weights, which takes their place in validation."""

    def __init__(self, teacher: Teacher) -> None:
        super().__init__(teacher)
        self.weights: Tensors = {}

    def on_train_start(self, trainer: Trainer, module: LightningModule) -> None:
        if self.weights:  # from a checkpoint, which holds them on the CPU and in another order
            self.weights = {name: self.weights[name].to(module.device) for name in self.parameters}

    @torch.no_grad()
    def updated(self, trainer: Trainer) -> None:
        if not (decay := self.teacher.recipe.averaging):
            return
        current, updates = self.parameters, self.teacher.progress.updates
        if not self.weights:
            self.weights = {name: weight.detach().clone() for name, weight in current.items()}
        share = 1 - min(decay, updates / (updates + 9))  # the random start must fade quickly
        torch._foreach_lerp_(list(self.weights.values()), list(current.values()), share)

    @torch.no_grad()
    def _swap(self) -> None:
        for name, parameter in self.parameters.items() if self.weights else ():
            other = parameter.clone()
            parameter.copy_(self.weights[name])
            self.weights[name].copy_(other)

    def on_validation_start(self, trainer: Trainer, module: LightningModule) -> None:
        self._swap()

    def on_validation_end(self, trainer: Trainer, module: LightningModule) -> None:
        self._swap()


class KeepBest(Callback):
    """Holds the weights that did best on validation, and stops when they stay unbeaten."""

    def __init__(self, teacher: Teacher, criterion: Criterion) -> None:
        self._teacher = teacher
        self._criterion = criterion
        self.weights: Tensors = {}

    def on_validation_end(self, trainer: Trainer, module: LightningModule) -> None:
        teacher, progress, name = self._teacher, self._teacher.progress, self._criterion
        if trainer.sanity_checking:
            return
        if not math.isfinite(teacher.scores["cross-entropy"]):
            raise DivergedError(progress.updates)
        progress.validated_at = progress.updates
        progress.stale += 1
        score = teacher.scores[name]
        if not progress.best or merit(name, score) > merit(name, progress.best[name]):
            progress.best, progress.stale = {"step": progress.updates, **teacher.scores}, 0
            self.weights = snapshot.copied(dict(teacher.network.named_parameters()))
        elif progress.stale == teacher.recipe.patience:
            teacher.end("patience")
