import math
from typing import Any

import torch
from lightning import Callback, LightningModule, Trainer

from mtgraph.config.settings.train import Criterion
from mtgraph.events import Events
from mtgraph.training import checkpoint_file
from mtgraph.training.checkpoint_file import Tensors
from mtgraph.training.criterion import signed_score
from mtgraph.training.divergence import DivergedError
from mtgraph.training.lightning_module import TranslationModule

_UPDATES_BETWEEN_POINTS = 50
_EARLY_UPDATES = (1, 5, 20)  # whose loss is reported too, since the first point can take minutes


class AfterUpdate(Callback):
    """A callback whose `updated` runs after each optimiser step, and not after each batch."""

    def __init__(self, module: TranslationModule) -> None:
        self.module = module
        self._updates = 0

    def on_train_batch_start(self, *_: Any) -> None:
        self._updates = self.module.progress.updates

    def on_train_batch_end(self, trainer: Trainer, *_: Any) -> None:
        if self.module.progress.updates > self._updates:
            self.updated(trainer)

    def updated(self, trainer: Trainer) -> None:
        raise NotImplementedError

    @property
    def parameters(self) -> Tensors:
        return dict(self.module.network.named_parameters())


class MetricsLogger(AfterUpdate):
    """Reports progress and metrics as events, and records the learning curve."""

    def __init__(self, module: TranslationModule, events: Events) -> None:
        super().__init__(module)
        self._events = events

    def updated(self, trainer: Trainer) -> None:
        module, progress = self.module, self.module.progress
        if not trainer.is_global_zero:
            return
        done = round(min(1.0, module.share_done) * module.total_tokens)
        self._events.progress("training", done, module.total_tokens, tokens=progress.tokens)
        if progress.updates % _UPDATES_BETWEEN_POINTS == 0 or progress.ended_by:
            module.read_back()
            loss = progress.recent_loss / progress.recent_tokens
            progress.recent_loss, progress.recent_tokens = 0.0, 0
            self._add(loss=loss, learning_rate=trainer.optimizers[0].param_groups[0]["lr"])
        elif progress.updates in _EARLY_UPDATES:
            module.read_back()
            loss = progress.recent_loss / progress.recent_tokens
            self._events.metrics(progress.updates, loss=loss)

    def on_validation_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if trainer.is_global_zero:
            self._events.progress("validating", 0)

    def on_validation_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if trainer.is_global_zero and not trainer.sanity_checking:
            scores = self.module.scores.items()
            self._add(**{f"validation_{name.replace('-', '_')}": value for name, value in scores})

    def _add(self, **values: float) -> None:
        progress = self.module.progress
        progress.curve.append({"step": progress.updates, **values})
        self._events.metrics(progress.updates, **values)


class WeightAverage(AfterUpdate):
    """Keeps an exponential moving average of the weights, and validates with it."""

    def __init__(self, module: TranslationModule) -> None:
        super().__init__(module)
        self.weights: Tensors = {}

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if self.weights:  # from a checkpoint, which holds them on the CPU and in another order
            self.weights = {
                name: self.weights[name].to(pl_module.device) for name in self.parameters
            }

    @torch.no_grad()
    def updated(self, trainer: Trainer) -> None:
        if not (decay := self.module.recipe.averaging):
            return
        current, updates = self.parameters, self.module.progress.updates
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

    def on_validation_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._swap()

    def on_validation_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._swap()


class KeepBest(Callback):
    """Keeps the weights with the best validation score, and stops training early."""

    def __init__(self, module: TranslationModule, criterion: Criterion) -> None:
        self._module = module
        self._criterion = criterion
        self.weights: Tensors = {}

    def on_validation_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        module, progress, name = self._module, self._module.progress, self._criterion
        if trainer.sanity_checking:
            return
        if not math.isfinite(module.scores["cross-entropy"]):
            raise DivergedError(progress.updates)
        progress.validated_at = progress.updates
        progress.stale += 1
        score = module.scores[name]
        if not progress.best or signed_score(name, score) > signed_score(name, progress.best[name]):
            progress.best, progress.stale = {"step": progress.updates, **module.scores}, 0
            self.weights = checkpoint_file.copied(dict(module.network.named_parameters()))
        elif progress.stale == module.recipe.patience:
            module.end("patience")
